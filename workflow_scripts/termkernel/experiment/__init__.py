"""An experiment's partitions, samples and cells, their files, and their scores and tests."""
