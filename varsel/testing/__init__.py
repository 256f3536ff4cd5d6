"""Checks for plugin authors, one for each contract. A check that fails says what is wrong.

Each takes the plugin's name or the plugin itself, then `options` for it and `plugins` files to load.
"""

from varsel.testing.bench import ContractError
from varsel.testing.criteria import check_criterion
from varsel.testing.encodings import check_encoding
from varsel.testing.methods import check_baseline, check_pipeline
from varsel.testing.selectors import check_selector

__all__ = [
    "ContractError",
    "check_baseline",
    "check_criterion",
    "check_encoding",
    "check_pipeline",
    "check_selector",
]
