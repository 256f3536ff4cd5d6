import numpy as np
import pandas as pd
import pytest

from varsel.report.csv import to_csv


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("=1+1", "'=1+1"),
        (" @x", "' @x"),
        ("-ve", "'-ve"),
        ("a;+b", "a;'+b"),
        ("\x1b[31mred\r", "\\x1b[31mred\\r"),
        ("-1.5", "-1.5"),
        ("007", "007"),
        ("Légère", "Légère"),
    ],
)
@pytest.mark.parametrize("dtype", [object, "string", "category"])
def test_text_stays_text_in_names_and_cells(text, written, dtype):
    frame = pd.DataFrame({text: pd.Series([text], dtype=dtype)})
    assert to_csv(frame) == f"{written}\n{written}\n"
    assert frame.iloc[0, 0] == text


def test_numbers_are_exact_and_missing_values_empty():
    frame = pd.DataFrame({"x": [-0.1 - 0.2, np.nan], "n": [-1, 2], "site": ["a,b", None]}, index=[5, 5])
    assert to_csv(frame) == 'x,n,site\n-0.30000000000000004,-1,"a,b"\n,2,\n'
