from . import testing
from .api import Comparison, Interrupted, Result, compare, load, select, update
from .data.binning import equally_filled, equally_wide
from .data.dvh import dvh_table
from .data.simulation import simulate_pneumonitis
from .estimators import GeneticSelector, RuleClassifier, SelectionClassifier
from .fitting.fits import Fits
from .model.arrays import Flags, Floats, Genomes, Ints, Subsets
from .model.candidates import MOST_BINS, Rules, Scale, Subset
from .model.errors import InputError, PluginError
from .model.settings import Rate, Share, rate_at
from .plugin.contracts import Baseline, Criterion, Encoding, Generation, Path, Selector, traits
from .plugin.hooks import hookimpl
from .plugin.pipeline import Pipeline
from .search.enumeration import enumerate_orders
from .search.local import climb
from .search.rules import RuleSpace
from .search.search import Search
from .search.subsets import Space

__version__: str
__all__ = [
    "MOST_BINS",
    "Baseline",
    "Comparison",
    "Criterion",
    "Encoding",
    "Fits",
    "Flags",
    "Floats",
    "Generation",
    "GeneticSelector",
    "Genomes",
    "InputError",
    "Interrupted",
    "Ints",
    "Path",
    "Pipeline",
    "PluginError",
    "Rate",
    "Result",
    "RuleClassifier",
    "RuleSpace",
    "Rules",
    "Scale",
    "Search",
    "SelectionClassifier",
    "Selector",
    "Share",
    "Space",
    "Subset",
    "Subsets",
    "climb",
    "compare",
    "dvh_table",
    "enumerate_orders",
    "equally_filled",
    "equally_wide",
    "hookimpl",
    "load",
    "rate_at",
    "select",
    "simulate_pneumonitis",
    "testing",
    "traits",
    "update",
]
