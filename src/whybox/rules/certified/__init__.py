"""The search for a wide rule, and its certificate."""
