"""Explaining a row by a rule."""
