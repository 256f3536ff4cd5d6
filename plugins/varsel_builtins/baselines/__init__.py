"""Searches that are not evolutionary."""

from varsel import Search, enumerate_orders
from varsel_builtins.baselines import sequential
from varsel_builtins.baselines.branch_and_bound import BranchAndBound
from varsel_builtins.baselines.drees import drees
from varsel_builtins.baselines.lasso import Lasso
from varsel_builtins.baselines.univariate import Univariate


def exhaustive(search: Search) -> None:
    """Every allowed subset."""
    enumerate_orders(search)


BASELINES = {
    "exhaustive": exhaustive,
    "branch-and-bound": BranchAndBound,
    "forward": sequential.forward,
    "backward": sequential.backward,
    "stepwise": sequential.Stepwise,
    "drees": drees,
    "lasso": Lasso,
    "univariate": Univariate,
}
