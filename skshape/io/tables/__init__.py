"""From rows to curves."""
