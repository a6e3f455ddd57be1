"""Draws report.png and explanation.png from the demo's generated DNA. It needs Chromium."""

import subprocess
import tempfile
from pathlib import Path

from matplotlib.figure import Figure
from PIL import Image

import ratkern as rk
from ratkern import report
from ratkern.cli.demos.dna import sample

HERE = Path(__file__).parent


def shrink(source, target):
    Image.open(source).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(target)


sequences, labels = sample(1200)
model = rk.RationalSVC(n_jobs=1).fit(sequences[:800], labels[:800])
ids = [str(number + 1) for number in range(400)]
test = rk.Dataset(sequences[800:], ids, labels[800:], source="planted-sites.fa")

with tempfile.TemporaryDirectory() as folder:
    page, shot = Path(folder, "report.html"), Path(folder, "shot.png")
    report.write_report(page, model, test)
    flags = "--headless --no-sandbox --hide-scrollbars --disable-background-networking"
    where = [f"--user-data-dir={folder}", f"--screenshot={shot}", page.as_uri()]
    subprocess.run(["chromium", *flags.split(), "--window-size=1228,1410", *where], check=True)
    shrink(shot, HERE / "report.png")

    (why,) = rk.explain(model, test.items[:1])
    figure = Figure((11, 3.6), layout="constrained")
    above, below = figure.subplots(2)
    report.plot_contributions(why, ax=above)
    report.plot_changes(why, ax=below)
    figure.savefig(shot, dpi=120)
    shrink(shot, HERE / "explanation.png")
