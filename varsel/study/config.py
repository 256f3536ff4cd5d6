"""Options from a TOML file, under those given directly."""

import tomllib
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from varsel.model.errors import InputError
from varsel.study.variants import merged

_PATHS = ("table", "external", "join", "out")


def gather_options(config: str | PathLike[str] | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Paths in the file are taken from the file's own folder."""
    direct = _normalised(
        {key: value for key, value in given.items() if value is not None or key == "validate"}
    )
    if config is None:
        return direct
    file = Path(config)
    try:
        stored = _normalised(tomllib.loads(file.read_text("utf-8-sig")))
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f"{file.name} is not valid TOML: {error}.") from None
    stored |= {key: file.parent / str(stored[key]) for key in _PATHS if key in stored}
    stored["plugins"] = [file.parent / str(plugin) for plugin in stored.get("plugins", ())]
    return merged(stored, direct | {"plugins": [*stored["plugins"], *direct.get("plugins", ())]})


def _normalised(options: Mapping[str, Any]) -> dict[str, Any]:
    """Options may be spelt as on the command line: with hyphens, and `plugin` for one file or several."""
    spelt = {"plugins" if key == "plugin" else key.replace("-", "_"): value for key, value in options.items()}
    if "plugins" in spelt and not isinstance(spelt["plugins"], list | tuple):
        spelt["plugins"] = [spelt["plugins"]]
    return spelt
