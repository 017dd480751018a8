from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from whybox import Categories, Interval, Rule
from whybox.bench.baselines.surrogates import conditions_in, greedy_cover, surrogate_tree
from whybox.bench.models.trained import TrainedModel
from whybox.bench.studies.audit.run import audit_records, planted_records
from whybox.bench.studies.audit.tables import audit_groups
from whybox.bench.studies.rulebook import tables
from whybox.bench.studies.rulebook.claims import claims
from whybox.bench.studies.rulebook.run import rulebook_records
from whybox.data.dataset import Dataset
from whybox.data.schema import Schema

COVERS = {"rows": 4, "precision": 0.8}


class Model:
    def __init__(self, decide):
        self.predict = decide


@pytest.fixture(scope="module")
def case(loans, lender):
    data = Dataset("loans", loans, pd.Series(lender(loans)), immutable=("age",))
    return TrainedModel(data, np.arange(1500), np.arange(1500, 2000), "lender", Model(lender))


def test_a_tree_gets_a_split_for_each_end_and_can_name_a_set(loans):
    rule = Rule((Interval("age", 30, 50), Categories("job", ("clerk", "pilot"))), True)
    said, schema = rule.covers(loans), Schema.infer(loans)
    assert conditions_in([rule]) == 3
    enough, short = (surrogate_tree(schema, loans, said, None, splits) for splits in (3, 2))
    assert (enough.predict(loans) == said).all() and (short.predict(loans) != said).any()


def test_a_cover_takes_the_rules_that_gain_and_the_best_default(loans):
    young, poor = (
        Rule((Interval("age", high=25),), "no"),
        Rule((Interval("income", high=900),), "no"),
    )
    said = np.where(young.covers(loans) | poor.covers(loans), "no", "yes")
    cover = greedy_cover([Rule((Interval("age", 60),), "no"), young, poor], loans, said, 5)
    assert cover.rules == 2 and (cover.predict(loans) == said).all()


def test_the_leaderboard_scores_every_method_and_counts_failures(case):
    scored = rulebook_records(case, [2], COVERS, 0)
    by_method = scored.set_index("method")
    assert by_method["fidelity"]["rulebook"] == by_method["balanced_fidelity"]["rulebook"] == 1
    assert by_method["conditions"]["cart"] == 3 and (scored["fidelity"] > 0.8).all()
    few = replace(case, train=np.arange(15), model_name="few")
    broken = rulebook_records(few, [2], COVERS, 0).query("method == 'rulebook'")
    assert "at least 20 rows" in broken["failure"].item() and broken["fidelity"].isna().all()
    table = tables.rulebook_leaderboard(pd.concat([scored, broken]), pd.DataFrame(), 2)
    assert table.data.query("dataset == 'all' and method == 'rulebook'")["failed"].item() == 1


def test_the_claims_can_hold_and_can_fail():
    def verdicts(lead, alarms):
        scores = pd.DataFrame(
            {"dataset": d, "model": "m", "max_rules": 10, "method": method}
            | dict.fromkeys(["fidelity", "balanced_fidelity"], 0.8 + ours * (lead + d / 1000))
            for d in range(6)
            for method in ("rulebook", "cart", "cart-generated", "certified cover", "lore cover")
            for ours in [method == "rulebook"]
        )
        planted = pd.DataFrame(
            {"effect": e, "repeat": k, "direct": not alarms, "proxy": not alarms, "any": alarms}
            for e in ("direct", "proxy", "none")
            for k in range(100)
        )
        return set(claims(scores, planted, 10)["verdict"])

    assert verdicts(0.05, False) == {"holds"} and verdicts(-0.05, True) == {"does not hold"}


def test_each_planted_effect_is_found_as_itself():
    found = planted_records({"direct": 1, "proxy": 1}, 1000, 0)
    assert found[["direct", "proxy"]].to_numpy().tolist() == [[True, False], [False, True]]


def test_the_audits_table_shows_groups_and_failures(case):
    audits = [audit_records(case, column, "grant", 2, 0) for column in ("job", "jib")]
    table = audit_groups(pd.concat(audits, ignore_index=True))
    jobless = table.data.set_index("group").loc["none"]
    assert jobless["rate"] == jobless["way_out"] == 0
    assert set(table.data.query("rate > 0")["share_column"]) <= {"age", "income"}
    assert "Did you mean 'job'" in table.to_markdown("", "")
    assert "Failed: 1 of 1" in audit_groups(audits[1]).to_markdown("", "")
