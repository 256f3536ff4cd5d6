"""From the settings and the registry to a method that is ready to run."""

from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter, ValidationError

from varsel.model.errors import InputError, PluginError
from varsel.model.settings import Settings, Weights, explain
from varsel.plugin.contracts import Baseline, BaselineTraits, read_traits
from varsel.plugin.pipeline import Pipeline
from varsel.plugin.registry import Entry, Registry
from varsel.search.engine import Engine
from varsel.search.fitness import Fitness, Term

EVOLUTION_SETTINGS = (
    "encoding",
    "selector",
    "population",
    "generations",
    "crossover_fraction",
    "mutation_rate",
)


@dataclass(frozen=True)
class Method:
    """A pipeline's engine or a baseline, never both. It holds objects, not names, so workers can run it."""

    name: str
    description: str
    fitness: Fitness
    max_correlation: float
    engine: Engine | None = None
    baseline: Baseline | None = None

    @property
    def form(self) -> str:
        return self.engine.traits.form if self.engine else "subset"

    @property
    def shrinks(self) -> bool:
        return bool(self.engine and self.engine.pipeline.shrink and self.form == "subset")

    def plugins(self) -> dict[str, Any]:
        """Every object that takes part, by a name for the reader."""
        parts = {f"criterion {term.name}": term.criterion for term in self.fitness.terms}
        if not self.engine:
            return parts | {f"baseline {self.name}": self.baseline}
        return parts | {
            f"pipeline {self.name}": self.engine.pipeline,
            f"encoding {self.engine.encoding_name}": self.engine.encoding,
            f"selector {self.engine.selector_name}": self.engine.selector,
        }

    def settings(self) -> dict[str, Any]:
        """The method's own settings, and its plugins' options, as JSON can hold them."""
        options = {name: _options(plugin) for name, plugin in self.plugins().items()}
        listed: dict[str, Any] = {"max_correlation": self.max_correlation}
        if self.engine:
            hidden = ("description", "fitness", "continuous_fitness", "options", "choose", "max_correlation")
            listed |= {
                key: value for key, value in options.pop(f"pipeline {self.name}").items() if key not in hidden
            }
            listed |= {"encoding": self.engine.encoding_name, "selector": self.engine.selector_name}
        return listed | {
            "options": {name.partition(" ")[2]: values for name, values in options.items() if values}
        }


def _options(plugin: Any) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, dict):
            return {str(key): plain(item) for key, item in value.items()}
        if isinstance(value, float):
            return value if abs(value) < float("inf") else str(value)
        return value if isinstance(value, str | int | None) else type(value).__name__

    return (
        {field.name: plain(getattr(plugin, field.name)) for field in fields(plugin)}
        if is_dataclass(plugin)
        else {}
    )


@cache
def _weights_reader() -> TypeAdapter[Weights]:
    return TypeAdapter(Weights)


class Resolver:
    """Looks a method's plugins up, gives them their options, and refuses combinations that cannot work."""

    def __init__(self, settings: Settings, registry: Registry) -> None:
        self._settings, self._registry = settings, registry
        self._entry = registry.find(settings.method, "pipeline", "baseline")
        self._used = [self._entry]
        self._plugin = self._entry.configured(settings.options.get(self._entry.name, {}))
        self._engine = self._build_engine(self._plugin) if isinstance(self._plugin, Pipeline) else None
        if not self._engine and settings.encoding is not None:
            raise InputError(f"'{self._entry.name}' is not evolutionary, so it takes no --encoding.")

    @property
    def finds_rules(self) -> bool:
        return bool(self._engine and self._engine.traits.form == "rule")

    @property
    def needs_measurement(self) -> bool:
        """Whether the fitness only suits a continuous outcome."""
        return any("binary" not in term.traits.outcomes for term in self._terms(continuous=False))

    def method(self, *, continuous: bool) -> Method:
        cap = self._settings.max_correlation or (
            self._engine.pipeline.max_correlation if self._engine else 1.0
        )
        fitness = Fitness(self._terms(continuous))
        baseline = None if self._engine else self._plugin
        method = Method(self._entry.name, self._entry.description, fitness, cap, self._engine, baseline)
        self._registry.check_options(self._settings.options, self._used)
        for term in fitness.terms:
            if (outcome := "continuous" if continuous else "binary") not in term.traits.outcomes:
                raise InputError(f"The criterion '{term.name}' does not suit a {outcome} outcome.")
            if method.form not in term.traits.forms:
                raise InputError(f"The criterion '{term.name}' cannot score a {method.form}.")
        return method

    def _configure(self, given: Any, kind: str) -> tuple[Entry, Any]:
        entry = self._registry.find(given, kind)
        self._used.append(entry)
        defaults = self._plugin.options.get(entry.name, {}) if isinstance(self._plugin, Pipeline) else {}
        self._registry.check_options({entry.name: defaults}, [entry])
        return entry, entry.configured({**defaults, **self._settings.options.get(entry.name, {})})

    def _build_engine(self, pipeline: Pipeline) -> Engine:
        overrides = {name: getattr(self._settings, name) for name in EVOLUTION_SETTINGS}
        pipeline = replace(
            pipeline, **{name: value for name, value in overrides.items() if value is not None}
        )
        encoding_entry, encoding = self._configure(pipeline.encoding, "encoding")
        selector_entry, selector = self._configure(pipeline.selector, "selector")
        return Engine(pipeline, encoding, encoding_entry.name, selector, selector_entry.name)

    def _terms(self, continuous: bool) -> list[Term]:
        terms: list[Term] = []
        for given, weight in self.weights(continuous=continuous):
            entry, criterion = self._configure(given, "criterion")
            taken = any(term.name == entry.name for term in terms)
            if taken and isinstance(given, str):
                raise InputError(f"The fitness names '{given}' twice.")
            terms.append(Term(f"{entry.name} {len(terms) + 1}" if taken else entry.name, criterion, weight))
        return terms

    def weights(self, *, continuous: bool) -> Weights:
        """The user's fitness, or else the method's own."""
        if self._settings.fitness:
            return self._settings.fitness
        if self._engine:
            weights = (continuous and self._plugin.continuous_fitness) or self._plugin.fitness
        else:
            weights = read_traits(self._plugin, BaselineTraits).fitness
        try:
            return _weights_reader().validate_python(weights)
        except ValidationError as error:
            raise PluginError(
                f"The fitness of '{self._entry.name}' is {weights!r}: {explain(error)}"
            ) from None
