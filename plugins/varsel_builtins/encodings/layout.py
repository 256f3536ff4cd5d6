"""Where each gene lies in Engoren's chromosome, and what its bits stand for."""

import numpy as np

from varsel import Genomes, Scale


class Layout:
    """A genome is the chromosome's bits and then, if cuts evolve, each cut's place among the scale's bins."""

    def __init__(self, scales: list[Scale], evolving_ranges: int | None) -> None:
        bins = np.array([scale.bins for scale in scales])
        movable = np.array([not scale.levels and scale.bins > (evolving_ranges or 63) for scale in scales])
        ranges = np.where(movable, evolving_ranges or 0, bins)
        widths = np.where(bins == 2, 1, ranges)
        self.starts = np.cumsum(widths + 1) - widths - 1  # of the genes
        self.operators = self.starts[1:] - 1
        self.length = int(widths.sum()) + len(scales) - 1
        # What a gene of zeros matches: "has not" for a two-valued variable, and otherwise "has no value".
        self.empty = np.where(bins == 2, np.uint64(1), np.uint64(1) << bins.astype(np.uint64))

        self._meanings = np.zeros(self.length, np.uint64)
        for start, width, count in zip(self.starts, widths, bins, strict=True):
            self._meanings[start : start + width] = (
                2 if count == 2 else 1 << np.arange(width, dtype=np.uint64)
            )
        self.cuts_per_gene = (evolving_ranges or 1) - 1
        self._movable, self.movable_bins = np.flatnonzero(movable), bins[movable]
        self._movable_bits = (self.starts[movable, None] + np.arange(self.cuts_per_gene + 1)).ravel()

    def first_cuts(self) -> Genomes:
        """Equally filled ranges, as (movable genes × cuts)."""
        shares = np.arange(1, self.cuts_per_gene + 1) / (self.cuts_per_gene + 1)
        return (self.movable_bins[:, None] * shares).round().astype(np.uint8).ravel()

    def _matched(self, genomes: Genomes) -> Genomes:
        """The bins that each bit matches."""
        matched = genomes[:, : self.length] * self._meanings
        if len(self.movable_bins):
            cuts = np.sort(genomes[:, self.length :].reshape(len(genomes), -1, self.cuts_per_gene), axis=2)
            ends = np.broadcast_to(self.movable_bins[:, None], (*cuts.shape[:2], 1))
            powers = np.uint64(1) << np.concatenate([0 * ends, cuts, ends], axis=2).astype(np.uint64)
            matched[:, self._movable_bits] = (
                np.diff(powers).reshape(len(genomes), -1) * genomes[:, self._movable_bits]
            )
        return matched

    def bins(self, genomes: Genomes) -> Genomes:
        """The bins that each gene matches, as (genomes, variables)."""
        bins = np.add.reduceat(self._matched(genomes), self.starts, axis=1)
        return np.where(bins == 0, self.empty, bins)

    def write(self, genomes: Genomes, bins: Genomes) -> None:
        """Set the genes to match `bins`. A cut moves only if a gene switches on or off somewhere else."""
        count = self.cuts_per_gene
        for gene, (variable, size) in enumerate(zip(self._movable, self.movable_bins, strict=True)):
            cuts = genomes[:, self.length + gene * count : self.length + (gene + 1) * count]
            matched = bins[:, [variable]] >> np.arange(size, dtype=np.uint64) & np.uint64(1)
            claim = 2.0 * (matched[:, 1:] != matched[:, :-1])
            claim[:, cuts[0] - 1] += 1
            cuts[:] = 1 + np.argsort(-claim, axis=1, kind="stable")[:, :count]
        genomes[:, : self.length] = 1
        owners = np.searchsorted(self.starts, np.arange(self.length), side="right") - 1
        genomes[:, : self.length] = self._matched(genomes) & bins[:, owners] != 0
