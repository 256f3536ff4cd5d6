"""varsel's own plugins. They arrive by entry point and use only public names, like anyone else's."""

from collections.abc import Mapping
from typing import Any

import varsel
from varsel_builtins.baselines import BASELINES
from varsel_builtins.criteria import CRITERIA
from varsel_builtins.encodings import ENCODINGS
from varsel_builtins.pipelines import PIPELINES
from varsel_builtins.selectors import SELECTORS


@varsel.hookimpl
def varsel_criteria() -> Mapping[str, Any]:
    return CRITERIA


@varsel.hookimpl
def varsel_encodings() -> Mapping[str, Any]:
    return ENCODINGS


@varsel.hookimpl
def varsel_selectors() -> Mapping[str, Any]:
    return SELECTORS


@varsel.hookimpl
def varsel_baselines() -> Mapping[str, Any]:
    return BASELINES


@varsel.hookimpl
def varsel_pipelines() -> Mapping[str, Any]:
    return PIPELINES
