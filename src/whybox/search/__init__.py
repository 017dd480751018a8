"""What the explainers of a row share: reference rows, and searches that run in lockstep."""
