"""Rules and counterfactuals: LORE and the certified explainer."""
