"""`ratkern train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ratkern as rk
from ratkern._base.errors import about
from ratkern._base.progress import note
from ratkern.cli.data_options import with_data_options
from ratkern.cli.options import Data, Jobs, Spec


def register(app: typer.Typer) -> None:
    app.command()(train)


@with_data_options
def train(
    data: Data,
    reading: dict[str, Any],
    model: Annotated[Path, typer.Option(metavar="FILE", help="Where to write the model.")],
    kernel: Spec = None,
    cost: Annotated[
        float, typer.Option("-C", metavar="X", help="The cost of a margin violation.")
    ] = 1.0,
    cv: Annotated[
        int | None, typer.Option(metavar="N", min=2, help="Also score N held-out folds.")
    ] = None,
    balanced: Annotated[
        bool, typer.Option("--balanced", help="Give each class the same total weight.")
    ] = False,
    probability: Annotated[
        bool, typer.Option("--probability", help="Calibrate probabilities.")
    ] = False,
    multilabel: Annotated[
        bool, typer.Option("--multilabel", help="Split each label cell on , ; or |")
    ] = False,
    regression: Annotated[
        bool, typer.Option("--regression", help="The labels are numbers to predict.")
    ] = False,
    normalize: Annotated[bool, typer.Option(help="Cosine-normalise the kernel.")] = True,
    jobs: Jobs = None,
) -> None:
    """Train a support vector machine on labelled data."""
    from ratkern.cli.models import labels_of, predictions_of
    from ratkern.formats.output import require_writable
    from ratkern.formats.spec import parse_kernel
    from ratkern.learn.multilabel import split_labels
    from ratkern.learn.predictions import measure
    from ratkern.report.tables import print_figures

    require_writable(model, inputs=[data, *reading.values()])
    machine: Any = rk.RationalSVC(
        None if kernel is None else parse_kernel(kernel),
        cost,
        normalize=normalize,
        class_weight="balanced" if balanced else None,
        probability=probability,
        n_jobs=jobs,
    )
    if regression:
        machine = rk.RationalSVR(machine.kernel, cost, normalize=normalize, n_jobs=jobs)
    dataset = rk.read(data, **reading)
    labels = labels_of(dataset)
    with about(dataset.source):
        held_out = machine._fit(
            dataset, split_labels(labels) if multilabel else labels, folds=cv or 0
        )
    rk.save(machine, model)
    note(f"Wrote {model}: {len(machine.support_):,} support items")
    if held_out is not None:
        print_figures(
            f"{cv}-fold cross-validation", measure(predictions_of(machine, held_out), labels)
        )
