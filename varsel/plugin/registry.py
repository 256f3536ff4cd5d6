"""Finding plugins, by entry point or file, and handing them out by name."""

import hashlib
import importlib.util
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import GenericAlias, ModuleType
from typing import Any, get_type_hints

import cloudpickle
import pluggy
from pydantic import ConfigDict, TypeAdapter, ValidationError

from varsel.model.errors import InputError, PluginError, suggest
from varsel.model.phrases import first_line
from varsel.model.settings import explain
from varsel.plugin import hooks
from varsel.plugin.blame import blaming, describe
from varsel.plugin.contracts import Baseline, Criterion, Encoding, Selector, misdeclared
from varsel.plugin.pipeline import Pipeline
from varsel.plugin.scorers import Scorer, is_scorer

HOOKS = {
    "pipeline": "varsel_pipelines",
    "baseline": "varsel_baselines",
    "criterion": "varsel_criteria",
    "encoding": "varsel_encodings",
    "selector": "varsel_selectors",
}
_CONTRACTS: dict[str, tuple[type, str]] = {
    "pipeline": (Pipeline, "be a varsel.Pipeline"),
    "baseline": (Baseline, "be callable with a Search"),
    "criterion": (Criterion, "be callable with a Fits"),
    "encoding": (Encoding, "have the methods create, cross, mutate and decode"),
    "selector": (Selector, "have the methods survivors and parents"),
}


@dataclass(frozen=True)
class Entry:
    kind: str
    name: str
    plugin: Any
    origin: str

    @property
    def options(self) -> list[str]:
        return (
            [field.name for field in fields(self.plugin) if field.init] if is_dataclass(self.plugin) else []
        )

    @property
    def description(self) -> str:
        text = self.plugin.description if isinstance(self.plugin, Pipeline) else self.plugin.__doc__
        return first_line(text)

    def configured(self, options: Mapping[str, Any]) -> Any:
        """The plugin, ready to use: a class is instantiated, and a dataclass is given its options."""
        with blaming(f"The {self.kind} '{self.name}'"):
            values = {
                name: self._validated(name, value) for name, value in options.items() if name in self.options
            }
            if isinstance(self.plugin, type):
                plugin = self.plugin(**values)
            else:
                plugin = replace(self.plugin, **values) if values else self.plugin
        contract, demand = _CONTRACTS[self.kind]
        if not isinstance(plugin, contract):
            raise PluginError(f"The {self.kind} '{self.name}' from {self.origin} must {demand}.")
        if fault := misdeclared(plugin, contract):
            raise PluginError(f"The {self.kind} '{self.name}' from {self.origin} declares {fault}.")
        return plugin

    def _validated(self, name: str, value: Any) -> Any:
        owner = self.plugin if isinstance(self.plugin, type) else type(self.plugin)
        hint = get_type_hints(owner, include_extras=True)[name]
        # In a tuple, a hint that is itself a dataclass or a model accepts the configuration too.
        wrapped: Any = GenericAlias(tuple, hint)
        adapter = TypeAdapter(wrapped, config=ConfigDict(arbitrary_types_allowed=True))
        try:
            return adapter.validate_python((value,))[0]
        except ValidationError as error:
            raise InputError(f"Option '{name}' of '{self.name}' is {value!r}: {explain(error)}") from None


@cache
def _installed() -> list[EntryPoint]:
    return sorted(entry_points(group="varsel"), key=lambda point: point.name)


class Registry:
    """A broken installed plugin is recorded in `broken`; a broken file is an error, as it was asked for."""

    def __init__(self, files: Iterable[Path] = ()) -> None:
        self.entries: list[Entry] = []
        self.broken: list[str] = []
        for point in _installed():
            origin = point.dist.name if point.dist else point.name
            try:
                self.entries += _collect(point.load(), origin)
            except (Exception, SystemExit) as error:
                cause = error if isinstance(error, PluginError) else describe(error)
                self.broken.append(f"The installed plugin '{point.name}' from {origin} is broken: {cause}")
        for file in dict.fromkeys(path.resolve() for path in files):
            with blaming(f"The plugin {file.name}"):
                entries = _collect(_load_file(file), file.name)
            if not entries:
                raise PluginError(f"{file.name} offers nothing. It needs a hook, such as varsel_criteria.")
            self.entries += entries
            for entry in entries:
                self.find(entry.name, *_sharing_names(entry.kind))

    def find(self, given: Any, *kinds: str) -> Entry:
        """The entry with this name, or a new one for a function or object that stands in for a name."""
        if not isinstance(given, str):
            kind = kinds[0] if isinstance(given, Pipeline) else kinds[-1]
            given = Scorer(given) if kind == "criterion" and is_scorer(given) else given
            name = getattr(given, "name", None) or getattr(given, "__name__", type(given).__name__)
            return Entry(kind, str(name), given, "Python")
        offered = [entry for entry in self.entries if entry.kind in kinds]
        found = [entry for entry in offered if entry.name == given]
        label = kinds[0] if len(kinds) == 1 else "method"
        if len(found) > 1:
            origins = " and ".join(entry.origin for entry in found)
            raise PluginError(f"The {label} name '{given}' is claimed by both {origins}. Rename one.")
        if not found:
            names = sorted(entry.name for entry in offered)
            hint = suggest(given, names) or f" There are: {', '.join(names)}."
            raise InputError(" ".join([f"Unknown {label} '{given}'.{hint}", *self.broken]))
        return found[0]

    def clashes(self) -> list[str]:
        """A sentence for each name that two plugins claim."""
        sentences = []
        for entry in self.entries:
            try:
                self.find(entry.name, *_sharing_names(entry.kind))
            except PluginError as error:
                sentences.append(str(error))
        return list(dict.fromkeys(sentences))

    def check_options(self, options: Mapping[str, Mapping[str, Any]], in_use: Iterable[Entry]) -> None:
        entries = [*self.entries, *in_use]
        for name, values in options.items():
            if not (owners := [entry for entry in entries if entry.name == name]):
                hint = suggest(name, (entry.name for entry in entries))
                raise InputError(f"There are options for '{name}', but no plugin has that name.{hint}")
            known = [option for entry in owners for option in entry.options]
            for option in values:
                if option not in known:
                    hint = suggest(option, known) or f" It has: {', '.join(known) or 'none'}."
                    raise InputError(f"The plugin '{name}' has no option '{option}'.{hint}")


def _sharing_names(kind: str) -> tuple[str, ...]:
    return ("pipeline", "baseline") if kind in ("pipeline", "baseline") else (kind,)


def _collect(module: object, origin: str) -> list[Entry]:
    """One plugin's entries. It gets a manager of its own, so that its faults touch no other."""
    manager = pluggy.PluginManager("varsel")
    manager.add_hookspecs(hooks)
    manager.register(module, origin)
    for caller in manager.get_hookcallers(module) or []:
        if not caller.has_spec():
            raise PluginError(
                f"{origin} has an unknown hook '{caller.name}'.{suggest(caller.name, HOOKS.values())}"
            )
    entries = []
    for kind, hook in HOOKS.items():
        if hasattr(module, hook) and not getattr(manager.hook, hook).get_hookimpls():
            raise PluginError(f"{hook} in {origin} is not marked with @varsel.hookimpl.")
        for offered in getattr(manager.hook, hook)():
            if not isinstance(offered, Mapping) or not all(isinstance(name, str) for name in offered):
                raise PluginError(f"{hook} in {origin} must return a mapping from names to objects.")
            entries += [Entry(kind, name, plugin, origin) for name, plugin in offered.items()]
    return entries


def _load_file(file: Path) -> ModuleType:
    name = f"varsel_plugin_{hashlib.sha1(bytes(file)).hexdigest()[:12]}"
    if not file.is_file() or not (spec := importlib.util.spec_from_file_location(name, file)):
        raise InputError(f"The plugin {file.name} is not a Python file that exists.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    exec(compile(file.read_bytes(), file, "exec"), vars(module))  # never from a stale .pyc
    cloudpickle.register_pickle_by_value(module)  # workers do not have the file
    return module
