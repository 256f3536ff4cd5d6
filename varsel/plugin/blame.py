"""Turning a plugin's exception into an error that names the plugin."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from varsel.model.errors import InputError, PluginError

_FRAMEWORK = Path(__file__).parents[1]
_LOADERS = {"importlib", "importlib_metadata", "pluggy"}


@contextmanager
def blaming(plugin: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{plugin} failed: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """The exception, and the first line outside the framework that led to it."""
    foreign = [frame for frame in traceback.extract_tb(error.__traceback__) if _is_foreign(frame.filename)]
    place = f" ({Path(foreign[0].filename).name}, line {foreign[0].lineno})" if foreign else ""
    return f"{type(error).__name__}: {error}{place}"


def _is_foreign(file: str) -> bool:
    path = Path(file)
    machinery = path.name == "contextlib.py" or not _LOADERS.isdisjoint(path.parts[-3:-1])
    return not (file.startswith("<") or machinery or _FRAMEWORK in path.parents)
