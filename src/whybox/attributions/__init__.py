"""Feature attributions, and the consensus functions over them."""
