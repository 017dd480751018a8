"""Audits by group."""
