"""From document counts per category and term to the diagonal of M."""
