"""The internal names that many tests need, so that moving one changes a single line here.

A test of one formula or solver imports it from its own module.
"""

from termkernel.config.automatic import complete
from termkernel.config.load import gather_settings, load_settings, read_yaml
from termkernel.data.dataset import Dataset, Description, Document
from termkernel.data.reading import read_dataset
from termkernel.features.counts import count_terms
from termkernel.features.encoders.encoder import Encoder
from termkernel.features.texts import Texts
from termkernel.features.tokeniser import Tokeniser
from termkernel.methods.definitions import catalogue, define_method
from termkernel.svm.blocks import Block, Resources

__all__ = [
    "Block",
    "Dataset",
    "Description",
    "Document",
    "Encoder",
    "Resources",
    "Texts",
    "Tokeniser",
    "catalogue",
    "complete",
    "count_terms",
    "define_method",
    "gather_settings",
    "load_settings",
    "read_dataset",
    "read_yaml",
]
