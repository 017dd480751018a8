"""LORE as published."""
