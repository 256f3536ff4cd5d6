"""Run the benchmarks from the project's root: `python -m tests.benchmarks [NAME ...]`. No name means all."""

import importlib
import os
import sys
import warnings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the yardstick is fastest this way, and varsel the same
NAMES = [
    "kernel",
    "targets",
    "doors",
    "scaling",
    "peers",
    "optimum",
    "honesty",
    "prediction",
    "rules",
    "papers",
]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"Unknown benchmark {unknown.pop()}. There are: {', '.join(NAMES)}.")
    for name in sys.argv[1:] or NAMES:
        benchmark = importlib.import_module(f"tests.benchmarks.{name}")
        print(f"\n## {name}: {benchmark.__doc__}\n", flush=True)
        warnings.simplefilter("ignore")  # after the import, as statsmodels adds filters of its own
        benchmark.main()
