"""A simulated cohort with the shape of Gayou et al.'s: 133 patients, 17 candidates, 28 with pneumonitis."""

import numpy as np
import pandas as pd

_EVENT_RATE = 28 / 133


def simulate_pneumonitis(patients: int = 133, seed: int = 2008) -> pd.DataFrame:
    """No real patient is in it. Risk rises with `V30` and falls with `tobacco`, and with nothing else."""
    rng = np.random.default_rng(seed)

    def pick(**shares: float) -> np.ndarray:
        return rng.choice(list(shares), patients, p=list(shares.values()))

    def normal(mean: float, sd: float) -> np.ndarray:
        return rng.normal(mean, sd, patients)

    prescribed = normal(66, 7).clip(40, 86).round()
    v30 = (normal(27, 10) + 0.25 * (prescribed - 66)).clip(3, 62)
    mean_dose = (4 + 0.52 * v30 + normal(0, 2.6)).clip(2)
    table = pd.DataFrame(
        {
            "gender": pick(female=0.42, male=0.58),
            "age": normal(65, 10).clip(33, 88).round().astype(int),
            "ethnicity": pick(black=0.2, white=0.8),
            "performance_status": rng.choice(
                [60, 70, 80, 90, 100], patients, p=[0.05, 0.15, 0.35, 0.35, 0.1]
            ),
            "site": pick(central=0.6, peripheral=0.4),
            "tobacco": pick(no=0.7, yes=0.3),
            "lobe": pick(lower=0.3, upper=0.7),
            "intent": pick(curative=0.85, palliative=0.15),
            "surgery": pick(no=0.75, yes=0.25),
            "lung_volume": normal(3600, 900).clip(1500).round(-1),
            "FEV1": normal(1.9, 0.6).clip(0.5).round(2),
            "prescribed_dose": prescribed,
            "delivered_dose": (prescribed - rng.exponential(2, patients)).round(1),
            "NTCP": (1 / (1 + np.exp((27 - mean_dose + normal(0, 2)) / 5))).round(3),
            "mean_lung_dose": mean_dose.round(1),
            "max_dose": (1.08 * prescribed + normal(0, 3)).round(1),
            "V30": v30.round(1),
        }
    )
    tendency = 0.09 * table["V30"] - 1.4 * (table["tobacco"] == "yes") + rng.logistic(size=patients)
    table["pneumonitis"] = np.where(
        tendency.rank(ascending=False) <= round(_EVENT_RATE * patients), "yes", "no"
    )
    return table
