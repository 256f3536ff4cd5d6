"""A pipeline with its encoding and selector looked up."""

from dataclasses import dataclass

from varsel.plugin.contracts import Encoding, EncodingTraits, Selector, read_traits
from varsel.plugin.pipeline import Pipeline


@dataclass(frozen=True)
class Engine:
    pipeline: Pipeline
    encoding: Encoding
    encoding_name: str
    selector: Selector
    selector_name: str

    @property
    def traits(self) -> EncodingTraits:
        return read_traits(self.encoding, EncodingTraits)
