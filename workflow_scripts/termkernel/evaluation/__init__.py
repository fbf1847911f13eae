"""From decision values to measures, and how sure they are."""
