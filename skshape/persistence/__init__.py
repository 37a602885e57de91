"""Save estimators as arrays and JSON, so that loading one runs no code."""

from skshape.persistence.archive import load, load_metadata, load_with_metadata, save

__all__ = ["load", "load_metadata", "load_with_metadata", "save"]
