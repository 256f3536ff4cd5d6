"""Saving a population of rules in a result, and reading it back for other patients, cuts and levels."""

import base64
import zlib

import numpy as np

from varsel.data.table import label_key
from varsel.model.arrays import Ints
from varsel.model.candidates import Rules, Scale
from varsel.model.errors import InputError
from varsel.model.result import SavedPopulation

_NO_BIN = 64


def pack_population(scales: list[Scale], rules: Rules) -> SavedPopulation:
    arrays = np.array([array.astype("<u8") for array in rules.arrays])
    text = base64.b64encode(zlib.compress(arrays.tobytes(), 1)).decode()
    return SavedPopulation(scales=scales, count=len(rules), rules=text)


def unpack_population(saved: SavedPopulation, scales: list[Scale]) -> Rules:
    """The saved rules, as nearly as `scales` can say them. A gene whose variable is gone is switched off."""
    try:
        raw = np.frombuffer(zlib.decompress(base64.b64decode(saved.rules)), "<u8")
        variables, bins, alternatives = raw.reshape(3, saved.count, -1)
    except (ValueError, zlib.error):
        raise InputError("The result's saved population is damaged.") from None
    rules = Rules(np.full(bins.shape, -1, np.int32), np.zeros_like(bins), alternatives.astype(np.int32))
    places = {label_key(scale.name): place for place, scale in enumerate(scales)}
    for number, old in enumerate(saved.scales):
        if (place := places.get(label_key(old.name))) is not None and bool(old.levels) == bool(
            scales[place].levels
        ):
            genes, sources = variables == number, _old_bins(old, scales[place]).astype(np.uint64)
            chosen = bins[genes][:, None] >> sources & np.uint64(1)
            rules.variables[genes] = place
            rules.bins[genes] = (chosen << np.arange(len(sources), dtype=np.uint64)).sum(axis=1)
    return rules


def _old_bins(old: Scale, new: Scale) -> Ints:
    """For each new bin, and then for missing, the old bin that holds its middle."""
    if new.levels:
        known = {label_key(level): place for place, level in enumerate(old.levels)}
        return np.array([*(known.get(label_key(level), _NO_BIN) for level in new.levels), old.bins])
    cuts = np.array(new.cuts or [0.0])
    middles = np.concatenate([[np.nextafter(cuts[0], -np.inf)], (cuts[:-1] + cuts[1:]) / 2, cuts[-1:]])
    return np.append(np.searchsorted(old.cuts, middles[: new.bins], side="right"), old.bins)
