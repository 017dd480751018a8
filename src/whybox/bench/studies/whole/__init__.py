"""Descriptions of a whole model: the rulebook against its peers, and audits by group."""
