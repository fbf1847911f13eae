"""The public functions. A command reads files, calls the same code, and prints."""
