"""Frames, workbooks, Parquet, SPSS and Stata, and the public tables."""

import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyreadstat
import pytest
import xlwt

from varsel.data.reading import read_table
from varsel.model.errors import InputError

FRAME = pd.DataFrame(
    {
        "age": [61, 45, 70],
        "dose": [0.1, np.nan, 59.123456789012],
        "site": ["None", "lung", None],
        "seen": pd.to_datetime(["2024-01-05", "2023-12-31", None]),
    }
)


def described(source, **options):
    table = read_table(source, **options)
    columns = map(table.column, table.names)
    return [(c.name, c.kind, c.levels, [None if np.isnan(v) else v for v in c.values]) for c in columns]


def save_workbook(path, **sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in sheets.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(path)
    return path


WRITERS = {
    "csv": lambda path: FRAME.to_csv(path, index=False),
    "xlsx": lambda path: FRAME.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": lambda path: FRAME.set_axis([7, 3, 5]).to_parquet(path),
    "sav": lambda path: pyreadstat.write_sav(FRAME.fillna({"site": ""}), path),
    "dta": lambda path: FRAME.to_stata(path, write_index=False),
}


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_gives_the_same_columns(tmp_path, extension):
    WRITERS[extension](path := tmp_path / f"t.{extension}")
    assert described(path) == [
        ("age", "number", (), [61, 45, 70]),
        ("dose", "number", (), [0.1, None, 59.123456789012]),
        ("site", "level", ("lung", "None"), [1, 0, None]),
        ("seen", "date", ("2023-12-31", "2024-01-05"), [1, 0, None]),
    ]


@pytest.mark.parametrize("extension", ["xlsx", "parquet", "sav", "dta"])
def test_a_truncated_file_gets_a_message(tmp_path, extension):
    WRITERS[extension](path := tmp_path / f"t.{extension}")
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=f"Cannot .* t.{extension}"):
        read_table(path)


def test_old_excel(tmp_path):
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("data")
    for row, cells in enumerate([("x", "smoker"), (1.5, True), ("2.5", False)]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    workbook.save(tmp_path / "t.xls")
    expected = [("x", "number", (), [1.5, 2.5]), ("smoker", "level", ("False", "True"), [1, 0])]
    assert described(tmp_path / "t.xls") == expected


def test_a_cell_merged_down_holds_for_each_row(tmp_path):
    path = save_workbook(tmp_path / "t.xlsx", data=[["centre", "y"], ["A", 0], [None, 1], ["B", 1]])
    workbook = openpyxl.load_workbook(path)
    workbook["data"].merge_cells("A2:A3")
    workbook.save(path)
    assert described(path)[0] == ("centre", "level", ("A", "B"), [0, 0, 1])


def test_sheets(tmp_path):
    first, second = [["x", "y"], [1, 0]], [["x", "y"], [2, 1]]
    assert described(save_workbook(tmp_path / "a.xlsx", notes=[["Simulated"]], data=first))[0][3] == [1]
    path = save_workbook(tmp_path / "b.xlsx", training=first, test=second)
    assert described(path, sheet="Test")[0][3] == [2]
    for sheet in (None, "other"):
        with pytest.raises(InputError, match=r"(?=.*--sheet).*'training', 'test'"):
            read_table(path, sheet=sheet)


def test_a_workbook_names_its_own_row_and_keeps_stored_numbers(tmp_path):
    rows = [[], ["Simulated"], ["x", "y"], [1.234, 1], ["2,5", 2], [3, "<5"]]
    table = read_table(save_workbook(tmp_path / "t.xlsx", data=rows), decimal=",")
    assert table.column("x").values.tolist() == [1.234, 2.5, 3]
    with pytest.raises(InputError, match="'<5' in row 6"):
        table.column("y")


def test_a_frame_reads_like_its_csv(tmp_path):
    frame = FRAME.assign(
        single=np.float32([0.1, 0.2, 3]),
        nullable_single=pd.array([0.1, None, 3], dtype="Float32"),
        arrow=pd.array([0.1, None, 3], dtype="float64[pyarrow]"),
        count=pd.array([1, None, 3], dtype="Int64"),
        flag=[True, False, True],
        unsure=pd.array([True, None, False], dtype="boolean"),
        mixed=[1, "2.5", " NA"],
        empty=None,
    ).rename(columns={"age": 5})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert described(frame) == described(tmp_path / "t.csv")
    assert described(pl.from_pandas(FRAME)) == described(FRAME)


def test_a_frame_keeps_every_row_and_its_categories_and_is_not_shared():
    frame = pd.DataFrame(
        {"x": [np.nan, 1.0, 2.0], "race": pd.Categorical([None, 10, 2], categories=[2, 3, 10])}
    )
    table = read_table(frame)
    table.column("x").values[:] = 9
    assert read_table(table) is table
    assert described(frame) == described(table)
    assert described(table) == [
        ("x", "number", (), [None, 1, 2]),
        ("race", "level", ("2", "10"), [None, 1, 0]),
    ]


@pytest.mark.parametrize(
    ("source", "message"),
    [(FRAME[:0], "no rows"), (FRAME[["age", "age"]], "both called 'age'"), (np.zeros((2, 2)), "DataFrame")],
)
def test_unusable_frames(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)


def test_value_labels_and_declared_missing_codes(tmp_path):
    codes = {
        "sex": [1, 2, 9, 1, 2],
        "age": [61, 999, 45, 50, 52],
        "pain": [1, 2, 3, 4, 5],
        "site": [1, 2, 3, 1, 2],
    }
    labels = {
        "sex": {1: "male", 2: "female", 9: "withheld"},
        "age": {999: "Unknown"},
        "pain": {1: "least", 5: "worst"},
        "site": {1: "lung", 2: "liver"},
    }
    path = tmp_path / "t.sav"
    pyreadstat.write_sav(pd.DataFrame(codes), path, variable_value_labels=labels, missing_ranges={"sex": [9]})
    assert described(path) == [
        ("sex", "level", ("female", "male"), [1, 0, None, 1, 0]),
        ("age", "number", (), [61, None, 45, 50, 52]),
        ("pain", "number", (), [1, 2, 3, 4, 5]),
        ("site", "level", ("3", "liver", "lung"), [2, 1, 0, 2, 1]),
    ]
    assert "999 = Unknown" in read_table(path).notices[0]


def test_a_small_csv_loads_no_heavy_library(tmp_path):
    WRITERS["csv"](path := tmp_path / "t.csv")
    script = (
        "import sys; from varsel.data.reading import read_table; read_table(sys.argv[1]).column('site'); "
        "print({'pandas', 'pyarrow', 'pyreadstat'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, path], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("lung_stage3.csv", {"sep": ";", "decimal": ",", "na_values": " "}),
        ("infarction.csv", {"na_values": "?"}),
        ("physionet_a.csv.gz", {}),
    ],
)
def test_public_tables_agree_with_pandas(shared, name, options):
    table = read_table(shared / name)
    expected = pd.read_csv(shared / name, **options)
    np.testing.assert_allclose(np.transpose([table.column(n).values for n in expected]), expected, rtol=1e-12)


def test_public_factors(shared):
    assert read_table(shared / "icu.csv").column("coma").levels == ("Coma", "None", "Stupor")
    tbi = read_table(shared / "tbi.sav")
    assert tbi.column("d.mort").values.sum() == 503
    assert tbi.column("d.pupil").levels == ("both reactive", "no reactive pupils", "one reactive")
