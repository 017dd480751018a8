"""Other people's methods, under the contracts that a user's own must meet."""

NEIGHBORHOOD_BASELINES = ["crn", "rnd", "ris", "ros"]  # what LORE's is compared with
