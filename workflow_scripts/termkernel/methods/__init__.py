"""From the definition of a method, in the catalogue or a config, to a `Method`."""
