"""The experiment without files, for a notebook."""
