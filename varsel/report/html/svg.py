"""Plots as SVG that can stand in a page."""

import io
import re
import warnings
from typing import NamedTuple

from markupsafe import Markup
from matplotlib.figure import Figure

from varsel.model.comparison import Contest
from varsel.model.result import Selection
from varsel.report.plots import draw
from varsel.report.plots.canvas import WIDTH, styled

_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))
_NAMESPACE = re.compile(r' xmlns(?::xlink)?="[^"]*"')
_TAG = re.compile(r"<[^>]*>")
_IDENTIFIER = re.compile(r'( id="|href="#|url\(#)')


class Embedded(NamedTuple):
    svg: Markup
    caption: str
    share: float  # of the page's width


def embedded(record: Selection | Contest) -> dict[str, Embedded]:
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Glyph .* missing|Matplotlib currently does not support"
        )  # the browser draws the text
        return {
            name: Embedded(_svg(name, figure), caption, figure.get_figwidth() / WIDTH)
            for name, (figure, caption) in draw(record).items()
        }


def _svg(name: str, figure: Figure) -> Markup:
    """matplotlib has escaped the text. Identifiers get the plot's name, to be unique in the page."""
    figure.savefig(file := io.StringIO(), format="svg", metadata=_NO_METADATA)
    svg = file.getvalue()
    svg = re.sub(r"<style.*?</style>", "", svg[svg.index("<svg") :], count=1, flags=re.DOTALL)
    return Markup(_TAG.sub(lambda tag: _IDENTIFIER.sub(rf"\1{name}-", _NAMESPACE.sub("", tag[0])), svg))
