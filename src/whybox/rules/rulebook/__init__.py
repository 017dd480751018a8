"""A short ordered list of rules that describes a whole model."""
