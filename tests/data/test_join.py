import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsel.data.join import join_tables
from varsel.data.reading import read_file, read_table
from varsel.model.errors import InputError


def join(clinical, other, on="id"):
    return join_tables(read_file(clinical.encode(), "clinical.csv"), read_file(other.encode(), "dvh.csv"), on)


def test_matches_keep_the_clinical_rows_and_the_rest_are_reported_by_row():
    table, notices = join("id,y\n701,0\n702,1\n,1\n 703,1\n", "patient,V30\n703.0,3\n999,<5\n701,1\n")
    assert table.names == ("id", "y", "V30")
    assert table.column("V30").values.tolist() == [1, 3]
    assert table.locate(1) == "row 5"
    assert notices == [
        "Left out 2 of the 4 rows of clinical.csv, with no match in dvh.csv: rows 3, 4.",
        "Left out 1 of the 3 rows of dvh.csv, with no match in clinical.csv: row 3.",
    ]


def test_each_column_keeps_its_own_file_and_decimal_mark():
    table, _ = join("ID;x\na;1,5\nb;2\n", "mrn,V30,V40\nB,1.234,?!\nA,2.5,1\n", on="id=MRN")
    assert [table.column(name).values.tolist() for name in ("x", "V30")] == [[1.5, 2], [2.5, 1.234]]
    with pytest.raises(InputError, match=r"row 2 of dvh\.csv"):
        table.column("V40")


def test_leading_zeros_count_only_where_they_tell_patients_apart():
    table, notices = join("id,y\n7,0\n", "id,x\n007,1\n")
    assert table.rows == 1
    assert "Leading zeros" in notices[0]
    assert join("id,y\n7,0\n07,1\n", "id,x\n07,1\n7,2\n")[0].column("x").values.tolist() == [2, 1]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("id,x\n701,1\n701.0,2\n", "row 2 and row 3 have the same 'id'"),
        ("id,Y\n701,1\n", "have 'Y'"),
        ("id,x\n702,1\n", "No value of 'id'"),
        ("mrn,x\n701,1\n", "--on 'id=NAME'"),
    ],
)
def test_refusals_name_no_patient(other, message):
    with pytest.raises(InputError, match=message) as refusal:
        join("id,y\n701,0\n", other)
    assert "701" not in str(refusal.value)


@given(st.lists(st.integers(0, 9), max_size=15), st.lists(st.integers(1, 9), unique=True))
def test_agrees_with_an_inner_merge_on_identifiers_too_long_for_a_double(ours, theirs):
    clinical = pd.DataFrame({"id": [2**60 + n for n in [0, *ours]]})
    other = pd.DataFrame({"id": [2**60 + n for n in [*theirs, 0]], "x": range(len(theirs) + 1)})
    table, _ = join_tables(read_table(clinical), read_table(other), "id")
    assert table.column("x").values.tolist() == clinical.merge(other, how="left").x.dropna().tolist()
