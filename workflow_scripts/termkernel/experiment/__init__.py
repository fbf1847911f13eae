"""Partitions and samples of a corpus, and the files that the workflow's jobs hand on."""
