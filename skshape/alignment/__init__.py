"""Correspondences and distances between curves."""
