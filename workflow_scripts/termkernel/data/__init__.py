"""From files, DataFrames and lists to one `Dataset`: kinds, classes, sheets and groups."""
