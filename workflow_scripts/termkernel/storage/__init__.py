"""Writing and reading files so that none is ever half there."""
