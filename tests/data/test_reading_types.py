"""Which columns are numbers, levels and dates."""

import numpy as np
import pytest

from varsel.data.reading import read_file
from varsel.model.errors import InputError


def table_of(*cells):
    return read_file(
        ("id,x\n" + "".join(f'{row},"{cell}"\n' for row, cell in enumerate(cells))).encode(), "t.csv"
    )


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["0", "1", "0", "2+"], ("0", "1", "2+")),
        (["1", "2", "3", "4a", "4b"], ("1", "2", "3", "4a", "4b")),
        ([">60", "<=60"], ("<=60", ">60")),
        (["TRUE", "false", "NA"], ("False", "True")),
        (["b", "None", "A"], ("A", "b", "None")),
        (["+", "-"], ("+", "-")),
        (["10-19", "20-29"], ("10-19", "20-29")),
        (["0", "I", "II", "III"], ("0", "I", "II", "III")),
        (["5 mg", "10 mg", "placebo"], ("10 mg", "5 mg", "placebo")),
    ],
)
def test_factors(cells, levels):
    column = table_of(*cells).column("x")
    assert (column.kind, column.levels) == ("level", levels)


@pytest.mark.parametrize(
    ("cells", "place"),
    [
        (["61", "<5", "70"], "'<5' in row 3"),
        (["0", "1", "1", "unknown"], "'unknown' in row 5"),
        (["61", "62", "6O"], "'6O' in row 4"),
        (["1", "2", "1_0"], "'1_0' in row 4"),
        (["61", "62", "63 Gy"], "'63 Gy' in row 4"),
        (["61", "62", "2024-01-05"], "'2024-01-05' in row 4"),
        (["<5"] * 9 + ["6.1", "7.5"], "'<5' in row 2"),
        (["not done"] * 9 + ["6.1", "7.5", "9"], "'not done' in row 2"),
    ],
)
def test_a_numeric_column_never_becomes_a_factor_unasked(cells, place):
    table = table_of(*cells)
    with pytest.raises(InputError, match=f"'x' has {place} of t.csv.*--exclude.*--categorical"):
        table.column("x")
    assert set(table.column("x", as_levels=True).levels) == set(cells)


@pytest.mark.parametrize("spelling", ["{}%", "{} Gy", "${}", "{} mg/dl", "'{}", "+{}", "{}e0"])
def test_numbers_with_a_shared_unit_or_ornament(spelling):
    assert table_of(*(spelling.format(n + 0.5) for n in range(8))).column("x").values.tolist() == [
        n + 0.5 for n in range(8)
    ]


@pytest.mark.parametrize(
    "date",
    [
        "2024-01-05",
        "05/01/2024",
        "5.1.24",
        "05-Jan-2024",
        "January 5, 2024",
        "05JAN2024",
        "2024-01-05T08:30:00Z",
        "8:30 AM",
    ],
)
def test_dates(date):
    assert table_of(date, date, "pending").column("x").kind == "date"


def test_numbers_as_levels_are_sorted_by_value_and_written_shortly():
    column = table_of("10", "2.0", "2", "", "-0.50").column("x", as_levels=True)
    assert column.levels == ("-0.5", "2", "10")
    np.testing.assert_array_equal(column.values, [2, 1, 1, np.nan, 0])


def test_long_identifiers_stay_distinct_as_levels():
    assert len(table_of(2**60, 2**60 + 1).column("x", as_levels=True).levels) == 2


def test_infinity_is_kept():
    assert table_of("1", "-Inf").column("x").values.tolist() == [1, -np.inf]


def test_merged_spellings_take_the_commonest_and_are_reported_once():
    table = table_of("TX", *["Tx"] * 5, *["T1"] * 5)
    assert table.column("x").levels == table.column("x").levels == ("T1", "Tx")
    assert table.notices == ["In 'x', these spellings were read as one level: 'TX', 'Tx'."]


def test_notices_do_not_quote_identifiers():
    table = table_of("ab123", "AB123", "ab124")
    assert len(table.column("x").levels) == 2
    assert "123" not in table.notices[0]
