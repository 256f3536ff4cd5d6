"""Turning a plugin's exception into an error that names the plugin."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from varsel.model.errors import InputError, PluginError

_FRAMEWORK = Path(__file__).parents[1]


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
    frames = traceback.extract_tb(error.__traceback__)
    foreign = [
        f for f in frames if _FRAMEWORK not in Path(f.filename).parents and not f.filename.startswith("<")
    ]
    foreign = [
        f for f in foreign if Path(f.filename).name != "contextlib.py" and "importlib" not in f.filename
    ]
    place = f" ({Path(foreign[0].filename).name}, line {foreign[0].lineno})" if foreign else ""
    return f"{type(error).__name__}: {error}{place}"
