"""`ratkern gram`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ratkern as rk
from ratkern._base.progress import note
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, Spec

_FIRST_FILE_ONLY = ("negatives", "labels")


def register(app: typer.Typer) -> None:
    app.command()(gram)


@with_data_options
def gram(
    data: Data,
    reading: dict[str, Any],
    output: Annotated[
        Path, typer.Option(metavar="FILE", help="A .npy, .tsv, .csv or .libsvm file.")
    ],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="The columns, if they are not DATA.")
    ] = None,
    kernel: Spec = None,
    normalize: Annotated[bool, typer.Option("--normalize", help="Cosine-normalise.")] = False,
    jobs: Jobs = None,
) -> None:
    """Write the matrix of kernel values, with a row for each record of DATA."""
    from ratkern.formats.matrix import NamedMatrix, require_matrix_path, write_matrix
    from ratkern.formats.output import require_writable
    from ratkern.formats.spec import parse_kernel
    from ratkern.learn.defaults import default_kernel

    require_matrix_path(output)
    require_writable(output, inputs=[data, other, *reading.values()])
    chosen = None if kernel is None else parse_kernel(kernel)
    rows = columns = rk.read(data, **reading)
    if other is not None:
        shared = {name: value for name, value in reading.items() if name not in _FIRST_FILE_ONLY}
        columns = rk.read(other, **shared, like=rows.settings)
    chosen = chosen or default_kernel(rows.symbols)
    chosen = rk.Normalized(chosen) if normalize else chosen
    note(f"Kernel: {chosen!r:.500}")
    values = chosen(rows, None if other is None else columns, n_jobs=jobs)
    write_matrix(output, NamedMatrix(values, rows.ids, columns.ids, rows.labels, columns.labels))
    note(f"Wrote {output}: {len(rows):,} x {len(columns):,}")
