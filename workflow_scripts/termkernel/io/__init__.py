"""Files as rows of cells and back, and safe writing. Nothing here knows about labels."""
