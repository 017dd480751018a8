"""Errors, seeds, stored JSON and atomic writes."""
