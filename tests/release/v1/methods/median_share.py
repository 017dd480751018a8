"""A consensus function in one file. In config:

methods:
  consensus:
    median_share: examples/methods/median_share.py:median_share
"""

import numpy as np


def median_share(attributions, confidence, faithfulness):
    """Each feature's median share of an explainer's attribution, which one outlier cannot move."""
    means = [np.abs(np.atleast_2d(values)).mean(axis=0) for values in attributions.values()]
    return np.median([mean / (mean.sum() or 1) for mean in means], axis=0)
