"""Simulated Eclipse and DICOM exports (200 cc, doses spread evenly from 20 to 60 Gy), and public ones."""

import numpy as np
import pytest
import typer
from pydicom import Dataset, uid
from typer.testing import CliRunner

from varsel.cli.dvh import dvh
from varsel.data.dvh import dvh_table
from varsel.model.errors import InputError

NAME = "Surname"
DOSES = np.arange(61.0)
CC = 200 * np.clip((60 - DOSES) / 40, 0, 1)
METRICS = "V30,V30cc,D30,mean,max"
ANSWERS = [75, 150, 48, 40, 60]
CUMULATIVE = {
    "Dose [cGy]": DOSES * 100,
    "Relative dose [%]": DOSES * 2,
    "Ratio of Total Structure Volume [%]": CC / 2,
}
RELATIVE = {"Relative dose [%]": DOSES * 2, "Structure Volume [cm³]": CC}


def eclipse(columns=CUMULATIVE, patient="007", prescribed="5000.0", isodose="100.0", kind="Cumulative"):
    rows = "\n".join("".join(f"{value:18g}" for value in row) for row in zip(*columns.values(), strict=True))
    return (
        f"Patient Name         : {NAME}, Given ({patient})\nPatient ID           : {patient}\n"
        f"Type                 : {kind} Dose Volume Histogram\n\n"
        f"Plan: {NAME}\nPrescribed dose [cGy]: {prescribed}\n% for dose (%): {isodose}\n\n"
        f"Structure: Couch\nVolume [cm³]: N/A\n\n"
        f"Structure: Liver\nVolume [cm³]: 200.0\nMean Dose [%]: 80.0\n\n{' '.join(columns)}\n{rows}\n\n"
    )


def dataset(**elements):
    made = Dataset()
    made.update(elements)
    return made


def save_dicom(folder, *, widths=1.0, volumes=CC, **changes):
    histogram = {
        "DVHType": "CUMULATIVE",
        "DoseUnits": "GY",
        "DVHVolumeUnits": "CM3",
        "DVHData": [f"{number:g}" for volume in volumes for number in (widths, volume)],
        "DVHReferencedROISequence": [dataset(ReferencedROINumber=2)],
    }
    patient = {"PatientName": NAME, "PatientID": "007"}
    regions = [dataset(ROINumber=1, ROIName="Body"), dataset(ROINumber=2, ROIName="Liver")]
    structures = dataset(
        Modality="RTSTRUCT", SOPInstanceUID="1.2", StructureSetROISequence=regions, **patient
    )
    dose = dataset(
        Modality="RTDOSE",
        SOPInstanceUID="1.3",
        ReferencedStructureSetSequence=[dataset(ReferencedSOPInstanceUID="1.2")],
        DVHSequence=[dataset(**histogram | changes)],
        SOPClassUID=uid.RTDoseStorage,
        **patient,
    )
    dose.save_as(folder / f"{NAME}_dose.dcm", implicit_vr=True, enforce_file_format=True)
    structures.save_as(folder / f"{NAME}_structures.dcm", implicit_vr=True)


def liver(files, **options):
    return dvh_table(files, structure="liver", metrics=METRICS, **options).iloc[0].tolist()


EXPORTS = {
    "cGy": eclipse().encode(),
    "windows": eclipse().replace("\n", "\r\n").encode("cp1252"),
    "utf-16": eclipse().encode("utf-16"),
    "decimal commas": eclipse().replace(".", ",").encode("utf-8-sig"),
    "relative dose": eclipse(RELATIVE).encode(),
    "prescribed to 80%": eclipse(RELATIVE, prescribed="4000", isodose="80").encode(),
    "differential": eclipse(
        {"Dose [Gy]": DOSES[1:] - 0.5, "dVolume / dDose [cm³ / Gy]": -np.diff(CC)}, kind="Differential"
    ).encode(),
}


@pytest.mark.parametrize("export", EXPORTS.values(), ids=EXPORTS)
def test_eclipse(tmp_path, export):
    (tmp_path / "a.txt").write_bytes(export)
    assert liver(tmp_path / "a.txt") == pytest.approx(["007", *ANSWERS])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"widths": 100, "DVHDoseScaling": "0.01"},
        {"widths": 2, "DoseUnits": "RELATIVE"},
        {"volumes": -np.diff(CC), "DVHType": "DIFFERENTIAL"},
    ],
)
def test_dicom(tmp_path, changes):
    save_dicom(tmp_path, **changes)
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    assert liver(tmp_path, prescription=50) == pytest.approx(["007", *ANSWERS])


def test_joined_exports_and_patterns(tmp_path):
    (tmp_path / "a.txt").write_bytes((eclipse(patient="1") + eclipse(patient="2")).encode())
    (tmp_path / "b.txt").write_bytes(eclipse(patient="3").encode())
    assert dvh_table(tmp_path / "*.txt", structure="Liver").patient.tolist() == ["1", "2", "3"]


def refusal(files):
    with pytest.raises(InputError) as error:
        liver(files)
    assert NAME not in str(error.value)
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (eclipse(patient=""), "no patient ID"),
        (eclipse() * 2, "two curves"),
        (eclipse(RELATIVE, prescribed="not defined"), "--prescription"),
        (eclipse()[:-10], "does not hold 3 numbers"),
        (eclipse().split("Dose [cGy] Rel")[0], "cut short"),
        (f"{NAME},{NAME}\n1,2\n", "both called"),
        (f"{NAME},dose\n1,2\n", "no 'patient' column"),
        (f"patient,dose,volume\n1,0,9\n1,{NAME},5\n", "row 3"),
    ],
)
def test_messages_about_text_files_never_name_the_patient(tmp_path, text, message):
    (path := tmp_path / f"{NAME}.txt").write_bytes(text.encode())
    assert message in refusal(path)


def test_messages_about_dicom_never_name_the_patient(tmp_path):
    save_dicom(tmp_path, DoseUnits="RELATIVE")
    dose = tmp_path / f"{NAME}_dose.dcm"
    assert "--prescription" in refusal(tmp_path)
    assert "Structure Set" in refusal(dose)
    assert "Cannot read file 2 of 2" in refusal([dose, tmp_path / NAME])
    dose.write_bytes(dose.read_bytes()[:-300])
    assert "file 1 of 2" in refusal(tmp_path)


def test_the_command_writes_csv_and_keeps_notices_apart(tmp_path):
    (tmp_path / f"{NAME}.txt").write_bytes(eclipse(patient="=1").encode())
    app = typer.Typer()
    app.command()(dvh)
    result = CliRunner().invoke(app, [str(tmp_path), "--structure", "Liver,Couch", "--metrics", "mean"])
    assert result.stdout == "patient,Liver_mean,Couch_mean\n'=1,40.0,\n"
    assert result.stderr.startswith("No curve for 'Couch'")


def test_public_eclipse_exports(shared):
    table = dvh_table(shared / "dvh/eclipse_*.dvh", structure="LIVER", metrics="mean,V30,volume")
    assert table.iloc[0, 1:].tolist() == pytest.approx([7.07, 2.38, 1635.9], abs=0.005)
    assert table["mean"][1] / 55 == pytest.approx(0.049, abs=0.0005)


def test_public_dicom(shared):
    table = dvh_table([shared / "dvh/rtdose.dcm", shared / "dvh/rtstruct.dcm"], structure="Heart")
    assert table["mean"][0] == pytest.approx(0.643, abs=0.0005)
