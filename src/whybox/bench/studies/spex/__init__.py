"""The SpEx study: threshold trees against reference clusterings and true classes."""
