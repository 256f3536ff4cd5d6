import pandas as pd
import pytest

from varsel.data.reading import read_table
from varsel.data.table import label_key
from varsel.model.errors import InputError

TABLE = read_table(
    pd.DataFrame([range(7)], columns=[" Age ", "dose [Gy]", "dose G", "V10 [%]", "V20", "ph", "pH"])
)


def test_names_match_exactly_and_then_loosely():
    assert [TABLE.find(name) for name in ["age ", "DOSE  [gy]", "ph", "pH"]] == [
        "Age",
        "dose [Gy]",
        "ph",
        "pH",
    ]
    assert "AGE" in TABLE
    assert "weight" not in TABLE


@pytest.mark.parametrize(
    ("name", "message"),
    [("agee", "Did you mean 'Age'"), ("zzz", "Its columns are 'Age'"), ("PH", "'ph', 'pH'")],
)
def test_an_unknown_or_ambiguous_name(name, message):
    with pytest.raises(InputError, match=message):
        TABLE.find(name)


@pytest.mark.parametrize(
    ("patterns", "names"),
    [
        (["dose [Gy]"], ["dose [Gy]"]),
        (["V20", "v*", "age"], ["V20", "V10 [%]", "Age"]),
        (["V* [%]"], ["V10 [%]"]),
        (["V[2-9]?"], ["V20"]),
    ],
)
def test_patterns(patterns, names):
    assert TABLE.match(patterns) == names


def test_a_pattern_must_match_something():
    with pytest.raises(InputError, match="matches 'W"):
        TABLE.match(["V*", "W*"])


def test_label_keys():
    assert label_key("Le\u0301ge\u0300re ") == label_key("LÉGÈRE")
    assert [label_key(text) for text in ["1.0", "10", "0.50", "-0", ".", "1.2.0"]] == [
        "1",
        "10",
        "0.5",
        "0",
        ".",
        "1.2.0",
    ]
