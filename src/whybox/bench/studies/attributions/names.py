"""The names that the study's records use."""

from whybox.bench.baselines import ATTRIBUTION_CONTROLS

OURS, LIME, WOODELF = "whybox", "lime", "woodelf"
SHAP = ["shap-tree", "shap-tree-all", "shap-permutation", "shap-permutation-all"]
NAMES = [OURS, *SHAP, WOODELF, LIME, *ATTRIBUTION_CONTROLS]

FLIPS = {1: "flip_1", 2: "flip_2", 4: "flip_4"}
STABILITY = ["same_after_seed", "same_after_shuffle", "same_order"]
COSTS = ["setup_cpu_seconds", "cpu_seconds", "queries"]
MEASURES = ["error", "wrong_way", *STABILITY, *FLIPS.values(), *COSTS]
CASE = ["dataset", "model", "row"]
