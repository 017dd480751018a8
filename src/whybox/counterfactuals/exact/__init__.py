"""The change of least effort, with a proof, for a model that is a sum of terms."""
