"""Reuters-21578: finding a copy, checking it and parsing it."""
