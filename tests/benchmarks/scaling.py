"""a default run with ten times the rows or columns (target: 12 times the time and memory)"""

import tempfile
from pathlib import Path

from tests.benchmarks.common import heading, row, timed_command
from tests.support import simulated


def main():
    heading("Table", "Seconds", "MB", "Time ÷ previous", "Memory ÷ previous")
    with tempfile.TemporaryDirectory() as folder:
        for shapes in (
            [(200, 20), (2000, 20), (20_000, 20), (200_000, 20)],
            [(300, 20), (300, 200), (300, 2000)],
        ):
            previous = None
            for rows, columns in shapes:
                table = simulated(rows, columns, (0.8, -0.6, 0.5), seed=3, correlation=0.3)
                table.round(5).to_csv(file := Path(folder, "table.csv"), index=False)
                cost = timed_command("select", file, "--outcome", "y")
                growth = (
                    [now / then for now, then in zip(cost, previous, strict=True)] if previous else ["", ""]
                )
                row(f"{rows:,} × {columns:,}", *cost, *growth)
                previous = cost
