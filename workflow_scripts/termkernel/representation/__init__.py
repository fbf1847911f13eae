"""From term counts or texts to the vectors that a learner is given."""
