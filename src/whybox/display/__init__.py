"""Escaping, plot style, and numbers and tables as text. It knows no result type."""
