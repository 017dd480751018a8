"""Calling a user's model, looking inside it, and loading it from a file."""
