"""From texts to term counts."""
