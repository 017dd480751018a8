"""Counterfactual methods, under the contract of `CounterfactualMethod`."""
