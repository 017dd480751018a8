"""Other people's methods, under the contracts that a user's own must meet."""

NEIGHBORHOOD_BASELINES = ["crn", "rnd", "ris", "ros"]  # what LORE's is compared with
RULE_CONTROLS = ["empty", "own-values", "random-box"]
COUNTERFACTUAL_CONTROLS = ["far-jump", "random-row"]
ATTRIBUTION_CONTROLS = ["random-numbers", "global-ranking"]
CONTROLS = [*RULE_CONTROLS, *COUNTERFACTUAL_CONTROLS, *ATTRIBUTION_CONTROLS]


def shown(method: str) -> str:
    """A method's name in a table or a figure."""
    return f"{method} (control)" if method in CONTROLS else method
