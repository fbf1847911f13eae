"""A file as rows of cells, and back. Nothing here knows about labels."""
