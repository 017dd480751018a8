"""Columns and their encoding, files, and datasets."""
