"""Timing, the yardstick, and the public tables."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from tests.support import command

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
_COMPLICATIONS = (
    "FIBR_PREDS PREDS_TAH JELUD_TAH FIBR_JELUD A_V_BLOK OTEK_LANC RAZRIV DRESSLER REC_IM P_IM_STEN LET_IS"
)
PUBLIC = {
    "saheart": ("saheart.csv", "chd", ""),
    "orn": ("orn.csv", "ORN_binary", "ID,ORN Grade"),
    "thyroid": ("thyroid_training.csv", "g1_event", "StudyID,g1_time,g2_event,g2_time"),
    "infarction": ("infarction.csv", "ZSN", ",".join(["ID", *_COMPLICATIONS.split()])),
    "physionet": ("physionet_a.csv.gz", "In-hospital_death", "recordid,Survival,Length_of_stay"),
    "gusto": ("gusto.csv", "day30", "regl,grpl,grps"),
    "icu": ("icu.csv", "died", ""),
    "birthwt": ("birthwt.csv", "low", "bwt"),
    "radiomics": ("radiomics.csv.gz", "Target", "ID"),
}


def public(*names):
    """Each table that is present, with its predictors and a 0/1 outcome `y`."""
    if not SHARED.is_dir():
        print("Skipped: the public tables are not in ../shared/data.")
    for name in names if SHARED.is_dir() else ():
        file, outcome, excluded = PUBLIC[name]
        table = pd.read_csv(SHARED / file, keep_default_na=False, na_values=["", "?", "NA"])
        y = table.pop(outcome).isin([1, "Yes"]).astype(int)
        yield (
            name,
            pd.concat([table.drop(columns=list(filter(None, excluded.split(",")))), y.rename("y")], axis=1),
        )


def numeric(table, train=None):
    """The predictors as scikit-learn needs them: indicators, with gaps filled from the training rows."""
    columns = pd.get_dummies(table.drop(columns="y"), drop_first=True, dtype=float)
    return columns.fillna(columns.iloc[slice(None) if train is None else train].median()).fillna(0)


def timed(work, repeats=1):
    """The median seconds, and the last answer."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        answer = work()
        seconds.append(time.perf_counter() - began)
    return float(np.median(seconds)), answer


def timed_command(*arguments, **environment):
    """Seconds, and the peak megabytes of the process and its workers together."""
    import psutil

    with tempfile.TemporaryFile() as log:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command(*arguments), stdout=subprocess.DEVNULL, stderr=log, env=os.environ | environment
        )
        while process.poll() is None:
            try:
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children()]))
                process.wait(0.1)
            except (psutil.NoSuchProcess, psutil.TimeoutExpired):
                continue
        log.seek(0)
        assert process.returncode == 0, log.read().decode()
    return time.perf_counter() - began, peak / 1e6


def yardstick(table, counts, draws):
    """Seconds a model for the loop that users write today, on subsets drawn like those that varsel scored."""
    rng, columns, y = np.random.default_rng(0), numeric(table).to_numpy(float), table.y.to_numpy()
    orders = rng.choice(list(counts), draws, p=np.array([*counts.values()]) / sum(counts.values()))
    subsets = [rng.choice(columns.shape[1], order, replace=False) for order in orders]

    def loop():
        for subset in subsets:
            try:
                fit = sm.Logit(y, sm.add_constant(columns[:, subset], has_constant="add")).fit(disp=0)
                _ = fit.pvalues, roc_auc_score(y, fit.predict())
            except (np.linalg.LinAlgError, ValueError):
                continue

    return timed(loop)[0] / draws


def row(*cells):
    print(
        "| "
        + " | ".join(
            f"{cell:,.3g}"
            if isinstance(cell, float) and cell < 100
            else f"{cell:,.0f}"
            if isinstance(cell, float | int)
            else cell
            for cell in cells
        )
        + " |",
        flush=True,
    )


def heading(*cells):
    print()
    row(*cells)
    row(*["---"] * len(cells))
