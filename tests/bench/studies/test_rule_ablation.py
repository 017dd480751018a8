import numpy as np
import pandas as pd
import pytest

from whybox.bench.studies.rules.ablation import WHOLE, synthetic_records
from whybox.bench.studies.rules.tables import rule_ablation
from whybox.rules.certified.settings import STAGES


@pytest.fixture(scope="module")
def records():
    sizes = {"precision": 0.95, "rows_per_class": 1, "seeds": 2}
    return synthetic_records(["many_categories"], sizes, 0)


def test_switching_a_stage_off_loses_what_it_is_for(records):
    means = rule_ablation(records).data.set_index("without")
    assert list(means.index) == [WHOLE, *STAGES]
    assert means["class_coverage"][WHOLE] > 0.9 > 0.5 > means["class_coverage"]["category_groups"]
    assert means["queries_change"][["blends", "exploring"]].max() < 0


def test_changes_are_paired_and_a_failed_row_counts_as_uncertified(records):
    rows = pd.concat(records[records["method"] == WHOLE].assign(row=[k, -k]) for k in range(1, 7))
    whole = rows.assign(conditions=np.arange(12.0))
    longer = whole.assign(method="blends", conditions=whole["conditions"] + [1, 1, 2] * 4)
    broken = whole.assign(method="rounding", failure="it broke", certified=np.nan)
    table = rule_ablation(pd.concat([whole, longer, broken]))
    (view,) = table.views.values()
    assert view["conditions"].tolist() == ["5.50", "6.83*", "5.50"]
    assert view["certified"][2] == "0.00" and "it broke (12)" in table.notes[-1]
