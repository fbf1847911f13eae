"""The public functions, on DataFrames. A command reads files, calls one of these, and prints."""
