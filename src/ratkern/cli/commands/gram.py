"""`ratkern gram`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ratkern as rk
from ratkern._base.progress import note
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, Spec, with_resource_options

_FIRST_FILE_ONLY = ("negatives", "labels")


def register(app: typer.Typer) -> None:
    app.command()(gram)


@with_resource_options
@with_data_options
def gram(
    data: Data,
    reading: dict[str, Any],
    output: Annotated[
        Path,
        typer.Option(
            metavar="FILE",
            help="A .npy, .tsv, .csv or .libsvm file; or .zarr, which resumes and needs no memory.",
        ),
    ],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER]", help="The columns, if they are not DATA.")
    ] = None,
    kernel: Spec = None,
    normalize: Annotated[bool, typer.Option("--normalize", help="Cosine-normalise.")] = False,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw it: a .png, .svg or .pdf file.")
    ] = None,
    jobs: Jobs = None,
) -> None:
    """Write the matrix of kernel values, with a row for each record of DATA.

    $ ratkern gram proteins.fa --kernel "NGram(n=3)" --normalize --output k.tsv
    $ ratkern gram peaks.fa --output peaks.zarr --max-memory 4G
    """
    import numpy as np

    from ratkern._base.memory import require_memory
    from ratkern.formats.io.output import require_writable
    from ratkern.formats.matrices.writing import NamedMatrix, require_matrix_path, write_matrix
    from ratkern.formats.models.spec import parse_user_kernel
    from ratkern.learn.models.symbols import warn_if_n_counts

    is_tiled, inputs = output.suffix.lower() == ".zarr", [data, other, *reading.values()]
    if not is_tiled:
        require_matrix_path(output)
    require_writable(output, inputs, is_folder=is_tiled)
    if plot:
        from ratkern.report.canvas import require_picture_path
        from ratkern.report.heat_map import write_heat_map

        require_picture_path(plot)
        require_writable(plot, inputs)
    chosen = None if kernel is None else parse_user_kernel(kernel)
    rows = columns = rk.read(data, **reading)
    if other is not None:
        shared = {name: value for name, value in reading.items() if name not in _FIRST_FILE_ONLY}
        columns = rk.read(other, **shared, like=rows.settings)
    if chosen is None:
        # This brings scikit-learn, which takes longer than a small matrix.
        from ratkern.learn.estimators.defaults import default_kernel

        chosen = default_kernel(rows.symbols)
    warn_if_n_counts(chosen, rows)
    chosen = rk.Normalized(chosen) if normalize else chosen
    note(f"Kernel: {chosen!r:.500}")
    if plot and is_tiled:
        require_memory(8 * len(rows) * len(columns), "drawing this matrix", "leave out --plot")
    values: Any
    against = None if other is None else columns
    if is_tiled:
        values = rk.stored_gram(output, chosen, rows, against, n_jobs=jobs)
    else:
        values = chosen(rows, against, n_jobs=jobs)
        matrix = NamedMatrix(values, rows.ids, columns.ids, rows.labels, columns.labels)
        write_matrix(output, matrix)
    note(f"Wrote {output}: {len(rows):,} x {len(columns):,}")
    if plot:
        write_heat_map(plot, np.asarray(values), rows.ids, columns.ids)
        note(f"Wrote {plot}")
