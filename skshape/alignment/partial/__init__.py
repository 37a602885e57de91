"""Match pieces of curves with whole ones."""
