"""The measures in a leaderboard record, by theme, with their headings."""

RULES = {
    "hit": "hit",
    "perturbation_precision": "perturbation precision",
    "heldout_precision": "held-out precision",
    "heldout_coverage": "held-out coverage",
    "covers_none": "covers no row",
    "conditions": "conditions",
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
MEASURES = (
    RULES | TRUST | COUNTERFACTUALS | EFFORT | COST | RECOVERY | {"own_precision": "own precision"}
)
