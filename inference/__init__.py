"""How beliefs are computed: prefix probabilities, exact posteriors and MCMC."""
