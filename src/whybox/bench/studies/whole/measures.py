"""What is recorded of each description of a model."""

MEASURES = ["fidelity", "balanced_fidelity", "rules", "conditions"]
