"""Encodings: how a population is written, crossed and mutated."""

from varsel_builtins.encodings.mask import Mask
from varsel_builtins.encodings.rule import Chromosome
from varsel_builtins.encodings.short_rule import ShortRule
from varsel_builtins.encodings.subset import Subset

ENCODINGS = {"subset": Subset, "mask": Mask, "rule": Chromosome, "short-rule": ShortRule}
