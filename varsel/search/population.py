"""Saving a population of rules in a result, and reading it back."""

import base64
import zlib

import numpy as np

from varsel.model.arrays import Genomes
from varsel.model.candidates import Scale
from varsel.model.errors import InputError
from varsel.model.result import SavedPopulation


def pack_population(scales: list[Scale], genomes: Genomes) -> SavedPopulation:
    text = base64.b64encode(zlib.compress(genomes.tobytes(), 1)).decode()
    return SavedPopulation(scales=scales, dtype=genomes.dtype.name, count=len(genomes), genomes=text)


def unpack_population(saved: SavedPopulation) -> Genomes:
    try:
        raw = zlib.decompress(base64.b64decode(saved.genomes))
        return np.frombuffer(raw, saved.dtype).reshape(saved.count, -1).copy()
    except (ValueError, TypeError, zlib.error):
        raise InputError("The result's saved population is damaged.") from None
