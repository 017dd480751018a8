"""The rulebook against other short descriptions of a whole model."""

MEASURES = ["fidelity", "balanced_fidelity", "rules", "conditions"]
