"""The WISCA study: explain, combine, and score against the features known to matter."""
