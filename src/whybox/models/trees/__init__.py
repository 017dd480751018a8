"""Exact, fast predictors for tree ensembles."""
