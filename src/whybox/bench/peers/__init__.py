"""Other people's methods, and baselines, under the benchmark's contracts."""
