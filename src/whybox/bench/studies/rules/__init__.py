"""Rule explainers on common ground: certified rules, LORE and its baselines, Anchor and LIME."""
