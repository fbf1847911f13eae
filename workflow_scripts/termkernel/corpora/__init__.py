"""Getting and parsing Reuters-21578 and the public corpora."""
