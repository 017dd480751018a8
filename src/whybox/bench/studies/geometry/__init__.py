"""The geometry study: the paper's five examples, and agreement against features kept."""
