"""An attribution method in one file. In config:

methods:
  attributions:
    occlusion: examples/methods/occlusion.py:occlusion
"""

import numpy as np


def occlusion(model, reference, X, y, rows, random_state):
    """For each row and column, how far the output moves when other rows lend their value."""
    predict = getattr(model, "predict_proba", model.predict)
    copies = rows.iloc[np.arange(len(rows)).repeat(20)]
    donors = reference.sample(len(copies), replace=True, random_state=random_state)
    before, moves = predict(copies), []
    for column in rows.columns:
        occluded = copies.copy()
        occluded[column] = donors[column].array
        moves.append(np.abs(predict(occluded) - before).reshape(len(rows), -1).mean(axis=1))
    return np.column_stack(moves)
