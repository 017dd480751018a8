"""What a user's method must do to join the benchmark, and the checks of it."""
