"""What Python users call and hold. It joins a study to its report."""

from varsel.api.results import Comparison, Interrupted, Result, load
from varsel.api.studies import compare, select, update

__all__ = ["Comparison", "Interrupted", "Result", "compare", "load", "select", "update"]
