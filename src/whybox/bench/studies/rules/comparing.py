"""The `rule_comparison` table."""

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.comparisons import READING, difference_view, paired_differences
from whybox.bench.studies.rules.estimates import counted
from whybox.bench.studies.rules.measures import MEASURES, RULES, SHARES
from whybox.bench.studies.rules.methods import FROZEN
from whybox.bench.studies.rules.metrics import with_metrics
from whybox.display.table import Table

_COMPARED = [*RULES, "precise", "precise_coverage", "stability", "cf_found"]


def comparison(
    selected: pd.DataFrame, metrics: pd.DataFrame, suite: pd.DataFrame, suite_metrics: pd.DataFrame
) -> Table:
    parts, views, notes = [], {}, [READING]
    for name, board in {"suite": (suite, suite_metrics), "selected": (selected, metrics)}.items():
        records, own = with_metrics(*board)
        if len(records):
            records = counted(records[records["method"] != FROZEN])
            measures = [*_COMPARED, *own]
            found = paired_differences(records, measures, set(measures) - SHARES)
            parts.append(found.assign(datasets=name).set_index("datasets").reset_index())
            heading = f"The {name} datasets: {', '.join(records['dataset'].unique())}"
            views[heading] = difference_view(found, MEASURES | own)
            notes += [f"On the {name} datasets. {' '.join(failure_notes(records))}"]
    return Table(pd.concat(parts), views, notes)
