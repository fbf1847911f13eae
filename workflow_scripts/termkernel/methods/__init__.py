"""A method is data: a representation, a weighting, kernels and a learner."""
