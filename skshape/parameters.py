"""Checks on parameters, beside scikit-learn's ``check_scalar``."""

from numbers import Integral
from typing import Any

from sklearn.utils import check_scalar


def check_option(value: Any, name: str, options: tuple[Any, ...]) -> None:
    """Raise ValueError unless ``value`` is one of ``options``."""
    if not any(value is option or value == option for option in options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}; got {value!r}.")


def check_count(value: Any, name: str, minimum: int = 1, maximum: int | None = None) -> int:
    """Return ``value`` as an int, or raise unless it is a whole number within the bounds."""
    return int(check_scalar(value, name, Integral, min_val=minimum, max_val=maximum))
