"""Partitions and samples of a corpus, and the cells that train a method on them."""
