"""whole commands, from a cold interpreter, against their targets"""

import tempfile
from pathlib import Path

import numpy as np

import varsel
from tests.benchmarks.common import PUBLIC, SHARED, heading, row, timed, timed_command
from tests.support import simulated


def main():
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for columns in (17, 26, 30):
            simulated(133, columns, (0.8, -0.6, 0.5), correlation=0.3, intercept=-1.5).to_csv(
                folder / f"{columns}.csv", index=False
            )
        small, quick = [folder / "17.csv", "--outcome", "y"], ["--validate", "none"]
        heading("Command", "Seconds", "MB", "Target")
        row("`--help`", *timed_command("--help"), "0.3 s")
        row(
            "first run, compiling",
            *timed_command("select", *small, *quick, "--method", "gayou", NUMBA_CACHE_DIR=temporary),
            "20 s",
        )
        timed_command("select", *small)
        row("default run, 133 × 17", *timed_command("select", *small), "10 s")
        gayou = timed(
            lambda: varsel.select(small[0], "y", method="gayou", orders="2-12", validate="none"), 3
        )[0]
        row("`gayou`, orders 2-12, 133 × 17, in Python", gayou, "", "1 s")
        grid = Path(__file__).parents[2] / "docs" / "studies" / "parameter-grid.toml"
        row("the paper's grid, one repeat", *timed_command("compare", *small, "--config", grid), "90 s")
        exhaustive = ["--outcome", "y", "--method", "exhaustive", "--orders", "1-10", *quick]
        row(
            "53,009,101 models, 133 × 30",
            *timed_command("select", folder / "30.csv", *exhaustive),
            "100 s, 500 MB",
        )
        one, two = (
            timed_command("select", folder / "26.csv", *exhaustive, "--jobs", jobs)[0] for jobs in (1, 2)
        )
        row("one core ÷ two, 133 × 26", f"{one:.1f} ÷ {two:.1f} = {one / two:.2f}", "", "1.7")
    if SHARED.is_dir():
        public_targets(quick)


def public_targets(quick):
    warm = [timed_command("select", SHARED / "saheart.csv", "--outcome", "chd", *quick) for _ in range(5)]
    row("saheart, `--validate none`", *np.median(warm, axis=0).tolist(), "2 s")
    exact = SHARED / "simulated_1000x40.csv", "--outcome", "y", "--method", "branch-and-bound"
    row("`branch-and-bound`, AIC, 1,000 × 40", *timed_command("select", *exact, *quick), "7.5 s")
    for name, target in {"orn": "30 s", "radiomics": "180 s", "physionet": "180 s", "gusto": "180 s"}.items():
        file, outcome, _ = PUBLIC[name]
        row(
            f"default run, {name}",
            *timed_command("select", SHARED / file, "--outcome", outcome),
            f"{target}, 1 GB",
        )
