"""The five hooks. Each returns a mapping from name to object; a dataclass is given its options first."""

from collections.abc import Mapping
from typing import Any

import pluggy

hookspec = pluggy.HookspecMarker("varsel")
hookimpl = pluggy.HookimplMarker("varsel")


@hookspec
def varsel_criteria() -> Mapping[str, Any] | None:
    """Criteria, for `--fitness`: each turns a batch of fitted candidates into one penalty each."""


@hookspec
def varsel_encodings() -> Mapping[str, Any] | None:
    """Encodings, for `--encoding`: each creates, crosses, mutates and decodes a whole population."""


@hookspec
def varsel_selectors() -> Mapping[str, Any] | None:
    """Selectors, for `--selector`: each picks survivors and parents from the penalties."""


@hookspec
def varsel_baselines() -> Mapping[str, Any] | None:
    """Baselines, for `--method`: searches that are not evolutionary."""


@hookspec
def varsel_pipelines() -> Mapping[str, Any] | None:
    """Pipelines, for `--method`: an encoding, a selector, a fitness, rates, and a way to choose the order."""
