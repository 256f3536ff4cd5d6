"""The output folder: results written atomically, and a journal from which an interrupted run resumes."""

import hashlib
import inspect
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from numbers import Real
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ValidationError

from varsel.model.comparison import Contest
from varsel.model.errors import InputError
from varsel.model.result import FORMAT, Provenance, Selection

RESULT, REPORT, TABLE, JOURNAL = "result.json", "report.html", "comparison.csv", "checkpoint.jsonl"
_LIBRARIES = ("varsel", "numpy", "numba", "deap", "statsmodels", "firthmodels", "scikit-learn")


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in _LIBRARIES}


def provenance(seed: int, facts: Any, plugins: Iterable[object], files: Iterable[Path]) -> Provenance:
    """`facts` are the data's digest and the settings. Plugins count by their source code."""
    versions = dict(_versions())
    digest = hashlib.sha256(json.dumps([facts, versions["varsel"]], sort_keys=True).encode())
    for plugin in {each if inspect.isfunction(each) else type(each): each for each in plugins}.values():
        with suppress(OSError, TypeError):  # typed at a prompt, or compiled
            digest.update(_source(plugin))
    for file in files:
        digest.update(file.read_bytes())
    return Provenance(seed=seed, versions=versions, fingerprint=digest.hexdigest())


def _source(plugin: object) -> bytes:
    if inspect.isfunction(plugin):
        captured = [*(cell.cell_contents for cell in plugin.__closure__ or ()), *(plugin.__defaults__ or ())]
        return (
            inspect.getsource(plugin) + repr([each for each in captured if isinstance(each, str | Real)])
        ).encode()
    return Path(inspect.getfile(type(plugin))).read_bytes()


def write_atomically(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def read_result(path: Path) -> Selection | Contest:
    """From result.json, or the folder that holds it. It is only ever parsed as data."""
    file = path / RESULT if path.is_dir() else path
    try:
        stored = json.loads(file.read_bytes())
    except OSError as error:
        raise InputError(f"Cannot read the result {file}: {error.strerror}.") from None
    except (ValueError, RecursionError):
        raise InputError(f"{file} is not a varsel result: it is not valid JSON.") from None
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise InputError(f"{file} is not a varsel result.")
    if stored["format"] != FORMAT:
        raise InputError(
            f"{file} has format {stored['format']}, and this varsel reads format {FORMAT}. Upgrade it."
        )
    try:
        return (Contest if stored.get("kind") == "comparison" else Selection).model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(
            f"{file} is damaged at '{'.'.join(map(str, first['loc']))}': {first['msg']}."
        ) from None


def claim_folder(folder: Path, fingerprint: str, *, overwrite: bool) -> None:
    """Make the folder, and refuse if it holds the work of a run with other data or settings."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    owners = {_journal_owner(folder / JOURNAL)} - {None}
    if (folder / RESULT).exists():
        try:
            owners.add(read_result(folder).provenance.fingerprint)
        except InputError:
            owners.add("unknown")
    elif not owners and any((folder / name).exists() for name in (REPORT, TABLE)):
        owners.add("unknown")
    if owners - {fingerprint} and not overwrite:
        raise InputError(
            f"{folder} holds another run: the data, settings or plugins have changed. "
            "Choose another folder, or replace that run with --overwrite."
        )


def holds_finished(folder: Path, fingerprint: str) -> bool:
    with suppress(InputError):
        stored = read_result(folder)
        return stored.provenance.fingerprint == fingerprint and not stored.partial
    return False


def _journal_owner(path: Path) -> str | None:
    if not path.exists():
        return None
    with path.open(encoding="utf-8", errors="replace") as file:
        line = file.readline()
    return line.strip().strip('"') if line.endswith("\n") else None


class Journal:
    """Finished pieces of work, one JSON line each after the run's fingerprint. Idle without a folder."""

    def __init__(self, folder: Path | None, fingerprint: str, *, overwrite: bool) -> None:
        self.records: dict[str, Any] = {}
        self._path = folder / JOURNAL if folder else None
        if folder and self._path:
            claim_folder(folder, fingerprint, overwrite=overwrite)
            self._lock = FileLock(folder / ".lock")
            try:
                self._lock.acquire(timeout=0)
            except Timeout:
                raise InputError(f"Another run is writing to {folder} now.") from None
            except OSError as error:
                raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
            lines = [f'"{fingerprint}"']
            if _journal_owner(self._path) == fingerprint:
                lines += filter(self._recall, self._path.read_text("utf-8", "replace").split("\n")[1:])
            write_atomically(self._path, "".join(f"{line}\n" for line in lines))

    def _recall(self, line: str) -> bool:
        with suppress(ValueError):  # a kill can cut the last line short
            key, record = json.loads(line)
            self.records[key] = record
            return True
        return False

    def append(self, key: str, record: Any) -> None:
        if self._path:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"[{json.dumps(key)},{record.model_dump_json()}]\n")

    def close(self, *, finished: bool) -> None:
        if self._path:
            if finished or self._path.read_bytes().count(b"\n") < 2:
                self._path.unlink()
            self._lock.release()
            Path(self._lock.lock_file).unlink(missing_ok=True)
