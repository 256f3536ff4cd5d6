"""Delimited text as people save it. Each test runs through the ordinary reader and through Arrow."""

import csv
import gzip
import io
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from varsel.data.reading import delimited, limits, read_file, read_table
from varsel.model.errors import InputError

EXPECTED = {
    "id": [1, 2, 3, 4],
    "dose": [61.5, None, 0.427, 70],
    "coma": ["None", "Légère", "None", "Deep"],
    "died": [0, 1, 0, 1],
}
CLEAN = "id,dose,coma,died\n1,61.5,None,0\n2,,Légère,1\n3,0.427,None,0\n4,70,Deep,1\n"
EUROPEAN = CLEAN.replace(",", ";").replace("0.4", ",4").replace(".", ",")
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.fixture(autouse=True, params=[0, 10**9], ids=["arrow", "ordinary"])
def reader(request, monkeypatch):
    monkeypatch.setattr(delimited, "LARGE_FILE_BYTES", request.param)


def read(text, **options):
    return read_file(text.encode(), "t.csv", **options)


def contents(table):
    columns = [table.column(name) for name in table.names]
    return {
        c.name: [None if np.isnan(v) else c.levels[int(v)] if c.levels else v for v in c.values]
        for c in columns
    }


RESAVED = {
    "clean": CLEAN,
    "decimal commas": EUROPEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "quoted decimal commas": CLEAN.replace("61.5", '"61,5"').replace("0.427", '"0,427"'),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "empty rows": "\n\n" + CLEAN.replace("\n2", "\n,,,\n\n  \n2") + ",,,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "rows end in a separator": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "titles": "Simulated cohort, second export\nVersion: 2\n\n" + CLEAN,
    "padded titles": "Simulated cohort;;;\nExported;2024-01-05;;\n;;;\n" + EUROPEAN,
    "title with commas over semicolons": "Simulated cohort, lung, stage III, 2024\n" + EUROPEAN,
    "groups above names": "Patient,Treatment,,Outcome\n" + CLEAN,
    "note": CLEAN + "\nSimulated data\n",
    "padded note": CLEAN + "Source: simulated,,,\n",
    "totals": CLEAN + "Total,131.927,,2\n",
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Deep", ', "Deep"'),
    "letter case": CLEAN.replace("0.427,None", "0.427,none"),
    **{
        f"missing as {mark}": CLEAN.replace("2,,", f"2,{mark},")
        for mark in ["NA", "n/a", "?", "#N/A", " ", "N/a"]
    },
}


@pytest.mark.parametrize("text", RESAVED.values(), ids=RESAVED)
def test_resaved_files_read_like_the_clean_one(text):
    assert contents(read(text)) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(encoding):
    assert contents(read_file(CLEAN.encode(encoding), "t.csv")) == EXPECTED


def test_utf8_that_looks_odd_is_still_utf8():
    assert contents(read("x,site\n−1.5,\x1b[1mÖ\n−2,Ö\n")) == {"x": [-1.5, -2], "site": ["\x1b[1mÖ", "Ö"]}


@pytest.mark.parametrize("level", ["Légère", '"Light"'])
def test_a_mapped_file(tmp_path, monkeypatch, level):
    monkeypatch.setattr("varsel.data.reading.contents.MAPPED_FILE_BYTES", 1)
    (path := tmp_path / "t.csv").write_bytes(CLEAN.replace("Légère", level).encode())
    assert contents(read_table(path)) == EXPECTED | {"coma": ["None", level.strip('"'), "None", "Deep"]}


def test_gzip_and_standard_input(tmp_path, monkeypatch):
    (path := tmp_path / "t.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    tables = read_table(path), read_table("-")
    assert [(t.source, contents(t)) for t in tables] == [("t.csv.gz", EXPECTED), ("standard input", EXPECTED)]


def test_rows_keep_their_numbers_and_skipped_ones_are_reported():
    table = read('Simulated cohort\n\nid,x,y\n1,"two\nlines",0\n\n2,b,1\n\nEnd of data\n')
    assert [table.locate(row) for row in range(table.rows)] == ["row 4", "row 6"]
    assert [notice.split(" of ")[0] for notice in table.notices] == [f"Skipped row {n}" for n in (1, 5, 8)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",x\n0,1.5\n1,2\n", {"Unnamed: 0": [0, 1], "x": [1.5, 2]}),
        (",x,y\n0,a,1\n1,b,0\n", {"Unnamed: 0": [0, 1], "x": ["a", "b"], "y": [1, 0]}),
        ("x\n1\n\n3\n", {"x": [1, None, 3]}),
        ("0,1,2\n5,6,7\n", {"0": [5], "1": [6], "2": [7]}),
        ("x,notes\n1,\n2,\n", {"x": [1, 2], "notes": [None, None]}),
        ("a,b\nyes,no\nno,no\n", {"a": ["yes", "no"], "b": ["no", "no"]}),
        ("id,x\nP1,1\nP2,\n", {"id": ["P1", "P2"], "x": [1, None]}),
        ("surgery,y\nnone,1\npart,0\ntotal,1\n", {"surgery": ["none", "part", "total"], "y": [1, 0, 1]}),
        ('x,y\n5" tube,1\nb,0\n', {"x": ['5" tube', "b"], "y": [1, 0]}),
    ],
)
def test_small_and_odd_tables_lose_nothing(text, expected):
    assert contents(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no table"),
        (HEADER, "no rows"),
        (BODY, "Row 1 .* holds numbers where the column names should be"),
        (f"{HEADER}\nno.,Gy,,0/1\n{BODY}", "Row 2 .* units .* 'id'"),
        ("id,Dose,,died\n,mean,max,\n1,2,3,0\n2,3,4,1\n", "Row 2 .* second row of names: column 'Dose'"),
        ("id,Dose,,,\n,mean,max,V30,V40\n1,2,3,0,1\n2,3,4,1,1\n", "rows 1 and 2 .*column A"),
        (CLEAN.replace("coma", "dose"), "Columns B and C are both called 'dose' in row 1"),
        (CLEAN.replace("2,,", "2,"), "Row 3 .* 3 cells for 4 column names, and stops before 'died'"),
        (CLEAN.replace("0.427", "0,427"), "Row 4 .* 5 cells .* runs past 'died'"),
        (CLEAN + "5,6\n", "Row 6 .* 2 cells"),
        (CLEAN + BODY * 20 + "5,6.5,a,0,1\n", "Row 86 .* 5 cells"),
        (CLEAN.replace("Légère", '"Légère'), "Row 3 .* quotation mark"),
        (CLEAN + BODY * 20 + '5,6,a,"0\n' + BODY, "Row 86 .* quotation mark"),
        ("\0\1\2", "as text"),
    ],
)
def test_broken_layouts_are_refused_with_their_place(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_a_late_stray_word_stops_only_its_own_column():
    table = read(CLEAN + BODY * 20 + "5,<5,Deep,0\n")
    assert table.column("died").values.sum() == 42
    with pytest.raises(InputError, match="'dose' has '<5' in row 86"):
        table.column("dose")


@pytest.mark.parametrize(
    ("text", "decimal", "expected"),
    [
        ("x;y\n1.234;0\n2.500;1\n", ".", [1.234, 2.5]),
        ("x;y\n1.234;0\n2.500;1\n", ",", [1234, 2500]),
        ("x;y\n1,234;0,5\n2,500;1\n", None, [1.234, 2.5]),
        ("x;y\n1.234,5;0\n2.500;1\n", None, [1234.5, 2500]),
        ("x;y\n1.25;0,5\n2.500;1,5\n", None, [1.25, 2.5]),
        ('x,y\n"1,234.5",0\n"2,500",1\n', None, [1234.5, 2500]),
        ("x,y\n1.234,0\n2.500,1\n", None, [1.234, 2.5]),
        ("x;y\n1\u00a0234;0\n2'500;1\n", None, [1234, 2500]),
    ],
)
def test_decimal_marks_and_thousands(text, decimal, expected):
    assert contents(read(text, decimal=decimal))["x"] == expected


@pytest.mark.parametrize("text", ["x;y\n1.234;0\n", "x;y\n1,234;0\n", 'x,y\n"1,234",0\n'])
def test_an_ambiguous_number_asks_for_the_decimal_mark(text):
    with pytest.raises(InputError, match=r"'x' has '1[.,]234' in row 2 .*--decimal"):
        read(text).column("x")


def test_thousands_inferred_from_other_columns_get_a_notice():
    table = read("x;y\n1.234;0,5\n987;1\n")
    assert contents(table)["x"] == [1234, 987]
    assert "read as 1234" in table.notices[0]


def test_lists_of_codes_are_not_read_as_decimals():
    with pytest.raises(InputError, match=r"'1,2' in row 3 .*--categorical"):
        read('sites,dose\n1,60.5\n"1,2",61.5\n').column("sites")


@pytest.mark.parametrize(
    ("limit", "what"), [("ROWS", "4 rows"), ("COLUMNS", "4 columns"), ("CELLS", "16 cells")]
)
def test_tables_past_the_limits_are_refused(monkeypatch, limit, what):
    monkeypatch.setattr(limits, f"MAX_{limit}", 3)
    with pytest.raises(InputError, match=f"{what} in t.csv; the limit is 3"):
        read(CLEAN)


def test_twenty_thousand_columns():
    text = "\n".join(",".join(f"{prefix}{i}" for i in range(20_000)) for prefix in ["x", "0.", "1."])
    assert read(text).column("x19999").values.tolist() == [0.19999, 1.19999]


def test_unreadable_paths(tmp_path):
    (tmp_path / "cohort.csv").write_bytes(gzip.compress(CLEAN.encode())[:-9])
    for name, message in [
        ("cohort.csv", "damaged"),
        ("chort.csv", "Did you mean 'cohort.csv'"),
        ("", "Cannot read"),
    ]:
        with pytest.raises(InputError, match=message):
            read_table(tmp_path / name)


@given(
    rows=st.lists(
        st.tuples(st.floats(allow_nan=False), st.sampled_from(["a", "b, c", "d;e", 'f"g', "it's", "h|i"])),
        min_size=1,
        max_size=12,
    ),
    dialect=st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_whatever_a_csv_writer_saves_comes_back_exactly(rows, dialect, quoting):
    delimiter, mark = dialect
    writer = csv.writer(text := io.StringIO(), delimiter=delimiter, quoting=quoting)
    writer.writerows([("x", "site"), *((repr(x).replace(".", mark), site) for x, site in rows)])
    numbers, sites = map(list, zip(*rows, strict=True))
    assert contents(read(text.getvalue(), decimal=mark)) == {"x": numbers, "site": sites}


@given(st.lists(st.sampled_from([*',,;\t\n\n\r" 1', "a", "2.5", "NA", "Total", "é"]), max_size=30))
def test_any_text_gives_a_table_or_a_message(pieces):
    try:
        table = read("".join(pieces))
        assert {len(values) for values in contents(table).values()} == {table.rows}
    except InputError as error:
        assert "t.csv" in str(error)
