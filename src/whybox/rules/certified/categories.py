"""Which categories share a bin, where a column has too many for one each."""

import numpy as np

from whybox.search.instance import Instance
from whybox.search.lockstep import Search
from whybox.search.reference import Labelled

MOST_APART = 37  # a column with no more categories than this gives each a bin
GROUPS = 10  # by the share of hosts that keep their label, and one for those not tried
_COMMON = 0.04  # the share of rows that earns a category a bin of its own
_HOSTS = 16


def group_categories(
    instance: Instance, real: Labelled, budget: int
) -> Search[dict[int, np.ndarray]]:
    """For each such column, every category's group, or -1 for a common one.

    Each rare category is tried in the same few rows of the row's class. Labels of real rows
    would not do: with few rows each, categories that the model treats alike differ by chance.
    """
    schema, reference = instance.schema, instance.reference
    crowded = [j for j, c in enumerate(schema) if len(c.labels) > MOST_APART and not c.set_aside]
    alike = real.rows[np.flatnonzero(real.classes == instance.own_class)[: _HOSTS - 1]]
    hosts, groups = np.vstack([instance.row, alike]), {}
    for j in crowded:
        codes, counts = reference.tally(j)
        order = np.argsort(-counts, kind="stable")
        order = order[~np.isnan(codes[order])]
        codes, common = codes[order].astype(np.intp), counts[order] >= _COMMON * len(reference)
        groups[j] = np.full(len(schema[j].labels), GROUPS - 1)
        groups[j][codes[common]] = -1
        tried = codes[~common][: budget // len(crowded)]
        if len(tried):
            used = hosts[: budget // len(crowded) // len(tried)]
            rows = np.tile(used, (len(tried), 1))
            rows[:, j] = tried.repeat(len(used))
            kept = (yield from instance.agrees(rows)).reshape(len(tried), -1).mean(axis=1)
            groups[j][tried] = np.floor(kept * (GROUPS - 2))
    return groups
