"""The one validated description of a study, whether it came from the command line, a TOML file or Python."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from numbers import Integral
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.dataclasses import dataclass

from varsel.model.errors import InputError, suggest

MOST_VARIABLES = 500  # in one model


def _split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


def _items(value: Any) -> list[Any]:
    if not isinstance(value, Iterable):
        raise ValueError("it should be text or a list")
    return list(value)


def _names(value: Any) -> Any:
    return _split(value) if isinstance(value, str) else [str(name) for name in _items(value)]


def _groups(value: Any) -> Any:
    """One group, as text or a list of names, or several groups."""
    items = [value] if isinstance(value, str) else _items(value)
    one_group = items and all(isinstance(item, str) and "," not in item for item in items)
    return [items] if one_group else [_names(item) for item in items]


def _pairs(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not all("=" in part for part in _split(value)):
        raise ValueError("write it as COLUMN=LEVEL")
    return {name.strip(): level.strip() for name, _, level in (part.partition("=") for part in _split(value))}


def _weights(value: Any) -> Any:
    if isinstance(value, str):
        parts = (part.partition("=") for part in _split(value))
        return [(name.strip(), weight.strip() if sign else 1) for name, sign, weight in parts]
    if isinstance(value, Mapping):
        return list(value.items())
    items = value if isinstance(value, list | tuple) else [value]
    return [item if isinstance(item, list | tuple) else (item, 1) for item in items]


def _orders(value: Any) -> Any:
    if isinstance(value, Integral):
        return [value]
    if not isinstance(value, str):
        return _items(value[: MOST_VARIABLES + 1] if isinstance(value, range) else value)
    spans = [re.fullmatch(r"(\d{1,4})(?:\s*[-–]\s*(\d{1,4}))?", part) for part in _split(value)]
    bounds = [(int(span[1]), int(span[2] or span[1])) for span in spans if span]
    if len(bounds) < len(spans) or any(low > high for low, high in bounds):
        raise ValueError("write it as 3, 2-12 or 1,2,5")
    return [order for low, high in bounds for order in range(low, high + 1)]


def _scheme(value: Any) -> Any:
    if value is None or value is False or str(value).lower() == "none":
        return "none"
    if value is True or value == "default":
        return "default"
    text = "x".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    match = re.fullmatch(r"(\d+)(?:[x×](\d+))?", text.strip().lower())
    if not match or int(match[1]) < 2 or not 1 <= int(match[2] or 1) <= 1000:
        raise ValueError(
            "write none, or FOLDSxREPEATS such as 10x3, with at least 2 folds and 1 to 1000 repeats"
        )
    return int(match[1]), int(match[2] or 1)


Names: TypeAlias = Annotated[tuple[str, ...], BeforeValidator(_names)]
Label: TypeAlias = Annotated[str, BeforeValidator(str)]
Share: TypeAlias = Annotated[float, Field(ge=0, le=1)]
Rate: TypeAlias = Share | tuple[Share, Share]
"""A share, or the first and last shares of a schedule that runs evenly over the generations."""
Weights: TypeAlias = Annotated[
    tuple[tuple[Any, Annotated[float, Field(ge=0, allow_inf_nan=False)]], ...],
    BeforeValidator(_weights),
    Field(min_length=1),
]
Orders: TypeAlias = Annotated[
    tuple[Annotated[int, Field(ge=1, le=MOST_VARIABLES)], ...],
    BeforeValidator(_orders),
    AfterValidator(lambda orders: tuple(sorted(set(orders)))),
    Field(min_length=1),
]
Scheme: TypeAlias = Annotated[Literal["default", "none"] | tuple[int, int], BeforeValidator(_scheme)]
Population: TypeAlias = Annotated[int, Field(ge=4, le=100_000)]
Generations: TypeAlias = Annotated[int, Field(ge=1, le=1_000_000)]


def rate_at(rate: Rate, progress: float) -> float:
    """A rate's value when a share `progress` of the generations has passed."""
    return rate[0] + progress * (rate[1] - rate[0]) if isinstance(rate, tuple | list) else rate


@dataclass(frozen=True, kw_only=True, config=ConfigDict(defer_build=True))
class Settings:
    """docs/options.md explains each field. None means that the method's own choice holds."""

    outcome: Label
    event: Label | None = None
    candidates: Names = ()
    exclude: Names = ()
    categorical: Names = ()
    reference: Annotated[dict[str, Label], BeforeValidator(_pairs)] = Field(default_factory=dict)
    missing: Literal["impute", "drop"] = "impute"
    group: Label | None = None
    min_events: Annotated[int, Field(ge=1)] = 6

    force: Names = ()
    at_most_one: Annotated[tuple[tuple[str, ...], ...], BeforeValidator(_groups), Field(max_length=63)] = ()
    max_correlation: Annotated[float, Field(gt=0, le=1)] | None = None
    orders: Orders | None = None

    method: Any = "auto"
    fitness: Weights | None = None
    encoding: Any = None
    selector: Any = None
    population: Population | None = None
    generations: Generations | None = None
    crossover_fraction: Share | None = None
    mutation_rate: Rate | None = None
    options: dict[str, dict[Annotated[str, AfterValidator(lambda name: name.replace("-", "_"))], Any]] = (
        Field(default_factory=dict)
    )
    validate: Scheme = "default"
    seed: Annotated[int, Field(ge=0)] = 0

    sheet: Label | None = None
    decimal: Literal[".", ","] | None = None
    join: Any = None
    on: str | None = None
    external: Any = None
    plugins: tuple[Path, ...] = ()
    jobs: Annotated[int, Field(ge=-1, le=4096)] = -1
    cluster: str | None = None
    out: Path | None = None
    overwrite: bool = False

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> "Settings":
        """Validate options by name. One that is None counts as not given, but for `validate`."""
        options = {key: value for key, value in given.items() if value is not None or key == "validate"}
        refuse_unknown(options, [field.name for field in fields(cls)], "option")
        if "outcome" not in options:
            raise InputError("Name the outcome column with --outcome.")
        try:
            return cls(**options)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise InputError(f"--{name.replace('_', '-')} {options[name]!r}: {explain(error)}") from None


def refuse_unknown(names: Iterable[str], known: list[str], kind: str) -> None:
    for name in names:
        if name not in known:
            raise InputError(f"Unknown {kind} '{name}'.{suggest(name, known)}")


def explain(error: ValidationError) -> str:
    message = error.errors()[0]["msg"].removeprefix("Value error, ").replace("Input", "it")
    return f"{'it is empty' if error.errors()[0]['type'] == 'too_short' else message}."
