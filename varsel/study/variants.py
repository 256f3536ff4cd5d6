"""The variants of a comparison: methods, or named sets of settings, crossed with settings to vary."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from varsel.model.errors import InputError, suggest
from varsel.model.settings import Settings
from varsel.plugin.registry import Registry
from varsel.study.method import EVOLUTION_SETTINGS, Resolver

_VARIABLE = (
    *("method", "fitness", "orders", "options", "force", "at_most_one", "max_correlation", "seed"),
    *("candidates", "exclude", "categorical", "reference", *EVOLUTION_SETTINGS),
)
_MOST = 2000


@dataclass(frozen=True)
class Plan:
    """What to compare."""

    methods: Any = None
    variants: Sequence[Mapping[str, Any]] = ()
    vary: Any = None
    repeats: int | None = None

    def __post_init__(self) -> None:
        if self.repeats is not None and not (isinstance(self.repeats, int) and 1 <= self.repeats <= 1000):
            raise InputError("--repeats must be a whole number from 1 to 1000.")


PLAN_OPTIONS = tuple(field.name for field in fields(Plan))


def expand(plan: Plan, common: Mapping[str, Any], registry: Registry) -> dict[str, Settings]:
    """Each variant's settings, by its name. A baseline is not repeated for settings that it ignores."""
    methods = (
        [name.strip() for name in plan.methods.split(",")] if isinstance(plan.methods, str) else plan.methods
    )
    bases = [{"method": method} for method in methods or ()] + [_keys(variant) for variant in plan.variants]
    axes = _axes(plan.vary)
    if len(bases or [0]) * math.prod(map(len, axes.values())) > _MOST:
        raise InputError(f"A comparison may have up to {_MOST:,} variants.")
    if not bases and not axes:
        raise InputError("Name what to compare with --methods, --vary, or [[variants]] in the TOML file.")
    variants: dict[str, Settings] = {}
    for base in bases or [{}]:
        label = base.pop("name", None)
        _refuse_fixed(base)
        given = merged(common, base)
        entry = registry.find(Settings.parse(given).method, "pipeline", "baseline")
        if entry.kind == "baseline":
            given = {key: value for key, value in given.items() if key not in EVOLUTION_SETTINGS}
        own = {
            key: values
            for key, values in axes.items()
            if entry.kind == "pipeline" or key not in EVOLUTION_SETTINGS
        }
        for values in itertools.product(*own.values()):
            point = dict(zip(own, values, strict=True))
            name = " ".join(
                [str(label or entry.name), *(f"{key}={_shown(value)}" for key, value in point.items())]
            )
            if name in variants:
                raise InputError(f"Two variants are called '{name}'. Give each its own name.")
            variants[name] = _at(point, given, registry)
    return variants


def merged(under: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    """`over` replaces `under`, except that plugins' options are merged one by one."""
    result = {**under, **over}
    both = [layer.get("options") for layer in (under, over)]
    if all(
        isinstance(each, Mapping) and all(isinstance(one, Mapping) for one in each.values()) for each in both
    ):
        below, above = under["options"], over["options"]
        result["options"] = {
            name: {**below.get(name, {}), **above.get(name, {})} for name in {*below, *above}
        }
    return result


def _keys(table: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(table, Mapping):
        raise InputError("Each variant is a table of settings, such as {name = 'small', population = 20}.")
    return {key.replace("-", "_"): value for key, value in table.items()}


def _refuse_fixed(settings: Mapping[str, Any]) -> None:
    for key in settings:
        if key not in _VARIABLE:
            shared = key in Settings.__dataclass_fields__
            hint = (
                " All variants share the patients, the outcome and the folds."
                if shared
                else suggest(key, _VARIABLE)
            )
            raise InputError(f"A variant cannot set '{key}'.{hint}")


def _shown(value: Any) -> str:
    return "+".join(value) if isinstance(value, Mapping) else getattr(value, "__name__", str(value))


def _axes(vary: Any, prefix: str = "") -> dict[str, list[Any]]:
    """From 'population=20,40', a list of such, or a mapping, which TOML nests at each dot."""
    if not isinstance(vary, Mapping):
        parts = [text.partition("=") for text in ([vary] if isinstance(vary, str) else vary or ())]
        vary = {}
        for key, _, values in parts:
            vary.setdefault(key.strip(), []).extend(filter(None, map(str.strip, values.split(","))))
    axes: dict[str, list[Any]] = {}
    for key, values in vary.items():
        if isinstance(values, Mapping):
            axes |= _axes(values, f"{prefix}{key}.")
        elif not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"--vary needs a list of values for '{key}', as in population=20,40,80.")
        else:
            setting = key.replace("-", "_")
            axes[setting if not prefix and setting in _VARIABLE else prefix + key] = list(values)
    return axes


def _at(point: Mapping[str, Any], given: Mapping[str, Any], registry: Registry) -> Settings:
    """A key is a setting, `fitness.CRITERION` (or just the criterion) for a weight, or `PLUGIN.OPTION`."""
    criteria = {entry.name for entry in registry.entries if entry.kind == "criterion"}
    weights = {}
    for key, value in point.items():
        owner, _, name = key.removeprefix("options.").rpartition(".")
        if owner == "fitness" or key in criteria:
            weights[name] = value
        elif owner:
            given = merged(given, {"options": {owner: {name: value}}})
        else:
            _refuse_fixed({key: value})
            given = {**given, key: value}
    settings = Settings.parse(given)
    if not weights:
        return settings
    others = [
        term for term in Resolver(settings, registry).weights(continuous=False) if term[0] not in [*weights]
    ]
    return Settings.parse({**given, "fitness": [*others, *weights.items()]})
