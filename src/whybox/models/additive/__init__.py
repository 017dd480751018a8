"""Linear models and tree ensembles as sums of terms in the user's own columns."""
