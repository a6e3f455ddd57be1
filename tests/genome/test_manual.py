"""The commands of docs/genomics.md, on a generated genome."""

import shutil
from pathlib import Path

from Bio import motifs
from manual.pages import commands_of

PAGE = Path(__file__).parents[2] / "docs/genomics.md"


def test_from_peaks_to_a_report_variants_motifs_and_a_track(world, cli, tmp_path, monkeypatch):
    import pybigtools

    monkeypatch.chdir(tmp_path)
    shutil.copy(world.genome, "genome.fa")
    # As with real peaks, the site lies near the middle, and not at one fixed place.
    rows = [f"{chrom}\t{start}\t{end}\n" for chrom, start, end, _ in world.peaks]
    Path("train.bed").write_text("".join(row for row in rows if not row.startswith("chr10")))
    Path("test.bed").write_text("".join(row for row in rows if row.startswith("chr10")))
    summits = [summit for chrom, *_, summit in world.peaks if chrom == "chr10"]
    refs = [world.contigs["chr10"][summit].upper() for summit in summits]
    Path("calls.vcf").write_text(
        "##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        + "".join(
            f"10\t{summit + 1}\t.\t{ref}\t{'A' if ref in 'CG' else 'C'}\t.\t.\t.\n"
            for summit, ref in zip(summits, refs, strict=True)
        )
    )
    shutil.copy("train.bed", "peaks.bed")
    Path("blacklist.bed").write_text("chr1\t0\t20000\n")
    commands = list(commands_of(PAGE))
    assert len(commands) == 7
    for command in commands:
        done = cli(*command)
        assert done.code == 0, done.err

    assert Path("report.html").read_text("utf-8").count('alt="Logo of') == 3
    header, *rows = (line.split("\t") for line in Path("effects.tsv").read_text().splitlines())
    deltas = [float(row[header.index("delta")]) for row in rows]
    assert len(deltas) == len(summits)
    assert sum(delta < 0 for delta in deltas) > 0.95 * len(deltas)
    with Path("motifs.meme").open() as stream:
        assert len(motifs.parse(stream, "minimal")) == 3
    values = pybigtools.open("track.bw").values("chr10", fillna=0)
    assert (
        values[summits].mean()
        > values[[summit + 300 for summit in summits if summit < 39_000]].mean() + 0.3
    )


def test_cross_validation_holds_out_chromosomes(world, cli, tmp_path):
    options = "--genome", world.genome, "--width", 40, "--kernel", "NGram(6)", "--cv", 3
    done = cli("train", world.bed, *options, "--groups", "chromosome", "--model", tmp_path / "m")
    assert (done.code, "each of 3 groups" in done.err) == (0, True)
