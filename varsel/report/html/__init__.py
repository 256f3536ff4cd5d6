"""The report: one page that needs no other file, and its opening as a fragment for notebooks."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from varsel.model.comparison import Contest
from varsel.model.formula import Formula, Logistic
from varsel.model.phrases import counted
from varsel.model.result import Selection
from varsel.report import fit, text
from varsel.report.html import methods, verdict
from varsel.report.tables import tabulate

_NEXT_TERM = re.compile(r" (?=[+-] \S+ × )")
_SIGN = re.compile(r"^(logit\(risk\) = )?-")


def render(record: Selection | Contest) -> str:
    from varsel.report.html.svg import embedded  # matplotlib is slow to import, and a summary has no plots

    return _render(f"{record.kind}.html", record, plots=embedded(record), methods=methods.paragraphs(record))


def render_summary(record: Selection | Contest) -> str:
    """Without a script, and with styles that reach nothing outside it."""
    return _render("summary.html", record, plots={})


def _render(template: str, record: Selection | Contest, **more: Any) -> str:
    page = _templates().get_template(template)
    return page.render(record=record, tables=tabulate(record), verdict=verdict.verdict(record), **more)


def _terms(formula: Logistic) -> list[str]:
    """The formula's text in pieces that should not break across lines, with true minus signs."""
    return [_SIGN.sub(r"\1−", term) for term in _NEXT_TERM.split(formula.text)]


def _solvable(formula: Formula) -> list[int]:
    """The places of the inputs that can have a constraint."""
    sloped = (
        {term.variable for term in formula.terms if term.coefficient} if formula.form == "logistic" else ()
    )
    return [
        place for place, spec in enumerate(formula.inputs) if spec.name in sloped and fit.is_continuous(spec)
    ]


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("varsel.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: text.visible(value) if type(value) is str else value,
    )
    environment.globals |= {
        "text": text,
        "counted": counted,
        "fit": fit,
        "cohort": methods.cohort,
        "terms": _terms,
        "solvable": _solvable,
    }
    return environment
