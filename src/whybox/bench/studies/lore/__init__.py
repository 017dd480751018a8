"""The LORE paper's study: neighborhoods, distances, stability and parameters."""
