"""The options that `select`, `compare` and `update` share. Values are checked later, by `Settings`."""

import inspect
from collections.abc import Callable, Container
from typing import Annotated, Any, NamedTuple, TypeVar

import typer

Command = TypeVar("Command", bound=Callable[..., None])


class Option(NamedTuple):
    metavar: str
    help: str
    repeatable: bool = False


FLAG = ""
OPTIONS = {
    "outcome": Option("COLUMN", "The outcome to predict."),
    "event": Option("VALUE", "The outcome's value that is the event, if it is not 1, yes, true or dead."),
    "method": Option("NAME", "A pipeline or baseline; see `varsel plugins`. Default: auto."),
    "fitness": Option("auc=1,pvalue=0.5", "Criteria and their weights."),
    "orders": Option("2-12", "The numbers of variables, or of a rule's conditions, to try."),
    "candidates": Option("A,B", "Use only these columns. Column lists take shell patterns.", True),
    "exclude": Option("A,B", "Leave these columns out.", True),
    "force": Option("A,B", "Put these in every model. They count in the order.", True),
    "at_most_one": Option("'V*,D*'", "Allow one of these columns in a model. Repeat for more groups.", True),
    "max_correlation": Option("R", "Keep variables correlated above this out of one model."),
    "categorical": Option("A,B", "Treat these columns as factors.", True),
    "reference": Option("COLUMN=LEVEL", "A factor's reference level.", True),
    "missing": Option("impute|drop", "Fill missing values (the default), or drop incomplete rows."),
    "group": Option("COLUMN", "Keep the rows of one patient or centre together in every split."),
    "validate": Option("none|FOLDSxREPEATS", "The cross-validation that repeats the whole selection."),
    "external": Option("TABLE", "Also validate the selected model on these patients."),
    "join": Option("TABLE", "Add this table's columns, such as the output of `varsel dvh`."),
    "on": Option("COLUMN", "The identifier for --join."),
    "sheet": Option("NAME", "The workbook's sheet."),
    "decimal": Option(".|,", "The decimal mark, where the file leaves it in doubt."),
    "encoding": Option("NAME", "The genetic algorithm's encoding."),
    "selector": Option("NAME", "The genetic algorithm's selector."),
    "population": Option("N", "Individuals in a generation."),
    "generations": Option("N", "The generation limit."),
    "crossover_fraction": Option("X", "The share of children made by crossover."),
    "mutation_rate": Option("X", "The chance that a gene mutates."),
    "seed": Option("N", "The random seed. Default: 0."),
    "jobs": Option("N", "Cores to use. Default: all. It never changes the result."),
    "cluster": Option("ADDRESS", "Send the work, and so the patient table, to this Dask scheduler."),
    "plugin": Option("FILE.py", "Load a plugin from a file.", True),
    "config": Option("STUDY.toml", "Read options from a file. Those given here come on top."),
    "out": Option("FOLDER", "Write result.json and report.html here, and resume an interrupted run from it."),
    "overwrite": Option(FLAG, "Replace another run's results in --out."),
    "json": Option(FLAG, "Print the result as JSON in place of the summary."),
}
_KEPT_APART = ("at_most_one", "plugin")  # each repetition is an item of its own


def taking(names: Container[str] = OPTIONS) -> Callable[[Command], Command]:
    """Give a command these options, which it receives as `**options`."""

    def add_options(command: Command) -> Command:
        own = [
            each for each in inspect.signature(command).parameters.values() if each.kind != each.VAR_KEYWORD
        ]
        shared = [_parameter(name, option) for name, option in OPTIONS.items() if name in names]
        command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
        command.__annotations__ = {each.name: each.annotation for each in [*own, *shared]}
        return command

    return add_options


def _parameter(name: str, option: Option) -> inspect.Parameter:
    kind: Any = bool if option.metavar == FLAG else list[str] | None if option.repeatable else str | None
    declared = typer.Option(f"--{name.replace('_', '-')}", metavar=option.metavar or None, help=option.help)
    default = False if kind is bool else None
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, declared]
    )


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user gave, as the Python interface takes them."""
    typed = {name: value for name, value in options.items() if value not in (None, False, [])}
    joined = {
        name: ",".join(value)
        for name, value in typed.items()
        if isinstance(value, list) and name not in _KEPT_APART
    }
    groups = [f"{group}," for group in typed.get("at_most_one", ())]  # the comma marks each as a group
    return typed | joined | ({"at_most_one": groups} if groups else {})
