"""The names of the study's methods, and its measures by theme, with their headings."""

from whybox.bench.baselines import NEIGHBORHOOD_BASELINES, RULE_CONTROLS
from whybox.bench.statistics.intervals import AMOUNT

HEADLINE = {
    "useful_coverage": "useful coverage",
    "pooled_precision": "held-out precision, pooled",
    "covers_none": "covers no row",
    "perturbation_precision": "perturbation precision",
    "conditions": "conditions",
}
RULES = {
    "perturbation_precision": "perturbation precision",
    "row_precision": "row precision",
    "heldout_precision": "held-out precision",
    "heldout_coverage": "held-out coverage",
    "class_coverage": "coverage of its class",
}
SUCCESS = {
    "hit": "hit",
    "precise": "as precise as asked",
    "precise_coverage": "precise coverage",
    "capped": "stopped at a cap",
}
TRUST = {
    "stability": "Jaccard, seeds",
    "twin_stability": "Jaccard, nearest row",
    "certified": "certified",
    "false_certificate": "false certificates",
}
COUNTERFACTUALS = {
    "cf_offered": "rows offered one",
    "cf_found": "rows with one that flips",
    "cf_confirmed": "share that flip",
    "cf_meets_rule": "rows with one that meets the rule",
    "cf_violations": "change an immutable",
}
EFFORT = {
    "cf_changes": "features changed",
    "cf_distance": "distance of the nearest",
    "cf_real_distance": "from it to a real row",
    "cf_rule_precision": "own estimate of its rule's precision",
}
COST = {"cpu_seconds": "CPU seconds", "calls": "model calls", "queries": "rows sent"}
RECOVERY = {"feature_precision": "feature precision", "feature_recall": "feature recall"}
KEY = ["dataset", "model", "split", "method", "row"]  # of a record
MEASURES = HEADLINE | RULES | SUCCESS | TRUST | COUNTERFACTUALS | EFFORT | COST | RECOVERY
MEASURES["own_precision"] = "own precision"
# A row that a method failed on counts against these. Its other measures are undefined.
RATES = [
    "useful_coverage",
    "hit",
    "precise",
    "precise_coverage",
    "certified",
    "cf_offered",
    "cf_found",
]
AMOUNTS = dict.fromkeys(
    ["conditions", "cf_changes", "cf_distance", "cf_real_distance", *COST], AMOUNT
)

FROZEN, TUNED = "certified (frozen)", "anchor-tuned"
REAL_ROWS = ["cart-leaf", "prim-box"]  # the peers that are fitted to real rows
OURS = [
    "certified",
    "anchor",
    TUNED,
    "lore",
    *REAL_ROWS,
    *NEIGHBORHOOD_BASELINES,
    "global",
    *RULE_CONTROLS,
]
MINOR = [*NEIGHBORHOOD_BASELINES, "global", FROZEN]  # off the suite, and out of the longer views

# The ablation of the certified search.
WHOLE = "nothing"  # what the whole search has switched off
ABLATED = [
    "certified",
    "conditions",
    "class_coverage",
    "heldout_precision",
    "stability",
    "cf_meets_rule",
    "digits",
    "queries",
    "cpu_seconds",
]
