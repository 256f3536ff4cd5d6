import itertools

import pytest

import varsel
from tests.support import awkward
from varsel_builtins.criteria import CRITERIA
from varsel_builtins.encodings import ENCODINGS
from varsel_builtins.selectors import SELECTORS

CONTINUOUS_CRITERIA = {"absolute-error", "size", "length"}


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_encoding_selector_and_criterion_works_with_every_other(encoding, continuous):
    table = awkward(70)
    if continuous:
        table["y"] = table.y + table.pop("x3")
    for selector, criterion in itertools.product(SELECTORS, CRITERIA):
        options = {"encoding": encoding, "selector": selector, "fitness": criterion, "population": 12}

        def select(options=options):
            return varsel.select(
                table, "y", method="vinterbo", generations=3, orders="1-2", validate="none", **options
            )

        if continuous and "rule" not in encoding:
            with pytest.raises(varsel.InputError, match="is continuous"):
                select()
        elif criterion not in CONTINUOUS_CRITERIA if continuous else criterion == "absolute-error":
            with pytest.raises(varsel.InputError, match=f"'{criterion}' does not suit"):
                select()
        else:
            assert all(model.fitness is not None and model.variables for model in select().models or [None])
