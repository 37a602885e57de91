"""Check stored values against annotations, and build the records that those name.

The annotations of an estimator's fitted attributes, and of its records' fields, are its schema.
``Annotated[FloatArray, "n_curves, n_dims + 1, 2"]`` gives an array's axes, or a list's length.
An axis has one size throughout an estimator, and an int field called ``n_dims`` or ``n_dims_``
states it. An axis that is named only inside the items of a list or dict may differ between them.

More strings may follow the axes:

- a dtype, where it is not float64: ``"float32"``, ``"complex128"``;
- ``"positive"`` or ``"non-negative"``; ``"infinite"`` where infinities are allowed;
- ``"< n_classes"``, for indices along that axis;
- ``"n_curves = n_members"``, to rename an axis inside a record.

A record or estimator may have a method ``_axes()``, which gives the sizes of any axes that follow
from its other fields, and raises ValueError for whatever else is wrong with them.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.persistence.encoding import StoredEstimator, StoredRecord

_DTYPES = {
    FloatArray: ("float64", "float32"),
    IntArray: ("int64", "int32"),
    BoolArray: ("bool",),
}
_SCALARS = {bool: bool | np.bool_, int: Integral, float: Real, str: str, NoneType: NoneType}
_RULE = re.compile(r"positive|non-negative|infinite|(float|complex|int)\d+|< \w+|\w+ = \w+")


class _Place(NamedTuple):
    """Where a value lies in an estimator."""

    path: str
    scope: tuple[str, ...] = ()  # the paths of the items of lists and dicts that hold it
    renamed: Mapping[str, str] = {}

    def field(self, name: str) -> "_Place":
        return self._replace(path=f"{self.path}.{name}")

    def item(self, key: Any) -> "_Place":
        path = f"{self.path}[{key!r}]"
        return self._replace(path=path, scope=(*self.scope, path))


def _is_record(hint: Any) -> bool:
    return isinstance(hint, type) and hasattr(hint, "_fields")


class Checker:
    """Checks one estimator's values. Axes are compared at the end, by `check_axes`."""

    def __init__(self, name: str, open_estimator: Callable[[StoredEstimator, Any], Any]) -> None:
        self._root, self._open_estimator = _Place(name), open_estimator
        self._sizes: list[tuple[_Place, str, int]] = []
        self._largest_indices: list[tuple[_Place, str, int]] = []

    def fields(
        self, values: Mapping[str, Any], hints: Mapping[str, Any], place: _Place | None = None
    ) -> dict[str, Any]:
        """Check the fields of a record or an estimator, which must be just those annotated."""
        place = place or self._root
        if odd := sorted(values.keys() - hints.keys()) or sorted(hints.keys() - values.keys()):
            found = "one that skshape does not know" if odd[0] in values else "missing"
            raise ValueError(f"{place.field(odd[0]).path} is {found}")
        built = {name: self._build(values[name], hints[name], place.field(name)) for name in hints}
        for name, value in built.items():
            if name.startswith("n_") and hints[name] is int:
                self._sizes.append((place.field(name), name.rstrip("_"), value))
        return built

    def implied_axes(self, holder: Any, place: _Place | None = None) -> None:
        """Note the sizes that a record or an estimator works out for itself."""
        sizes = holder._axes() if hasattr(holder, "_axes") else {}
        self._sizes += [(place or self._root, axis, size) for axis, size in sizes.items()]

    def check_axes(self) -> None:
        """Raise ValueError unless each axis has one size, and indices lie within theirs."""
        known: dict[tuple[tuple[str, ...], str], tuple[str, int]] = {}

        def look_up(place: _Place, axis: str, size: int) -> tuple[str, int]:
            axis = place.renamed.get(axis, axis)
            keys = [(place.scope[:depth], axis) for depth in range(len(place.scope) + 1)]
            key = next((key for key in keys if key in known), keys[-1])
            return known.setdefault(key, (place.path, size))

        for place, axis, size in sorted(self._sizes, key=lambda each: len(each[0].scope)):
            source, expected = look_up(place, axis, size)
            if size != expected:
                raise ValueError(f"{axis} is {size} in {place.path}, but {expected} in {source}")
        for place, axis, index in self._largest_indices:
            if index >= look_up(place, axis, 0)[1]:
                raise ValueError(f"{place.path} holds {index}, which is not below {axis}")

    def _build(self, value: Any, hint: Any, place: _Place, notes: tuple[str, ...] = ()) -> Any:
        origin, arguments = get_origin(hint), get_args(hint)
        if origin is Annotated:
            return self._build(value, arguments[0], place, (*notes, *arguments[1:]))
        if origin in (Union, UnionType):
            for option in arguments[::-1] if value is not None else ():
                if option not in (NoneType, arguments[0]):
                    with suppress(ValueError):
                        return self._build(value, option, place, notes)
            is_absent = value is None and NoneType in arguments
            return None if is_absent else self._build(value, arguments[0], place, notes)
        renames = (note.split(" = ") for note in notes if " = " in note)
        renamed = {inner: place.renamed.get(outer, outer) for inner, outer in renames}
        place = place._replace(renamed={**place.renamed, **renamed})
        rules = [note for note in notes if _RULE.fullmatch(note)]
        axes = next((note for note in notes if note not in rules), None)

        if isinstance(value, StoredEstimator):
            return self._open_estimator(value, hint)
        if hint is Any or (origin is Literal and value in arguments):
            return value
        if hint in _SCALARS and isinstance(value, _SCALARS[hint]):
            if hint in (int, float):
                self._check_values(np.asarray(value, float), rules, place)
            return value
        if _is_record(hint) and isinstance(value, StoredRecord):
            record = hint(**self.fields(value, get_type_hints(hint, include_extras=True), place))
            self.implied_axes(record, place)
            return record
        if (hint in _DTYPES or np.ndarray in (hint, origin)) and isinstance(value, np.ndarray):
            self._check_dtype(value, hint, rules, axes, place)
            self._check_shape(value.shape, axes, place)
            self._check_values(value, rules, place)
            return value
        if origin in (list, tuple, dict) and type(value) is origin:
            self._check_shape((len(value),), axes, place)
            return self._build_items(value, arguments, place, tuple(rules))
        name = "array" if hint in _DTYPES else getattr(hint, "__name__", hint)
        raise ValueError(f"{place.path} should be of type {name}, not {type(value).__name__}")

    def _build_items(self, items: Any, hints: Any, place: _Place, rules: tuple[str, ...]) -> Any:
        if isinstance(items, dict):
            return {key: self._build(items[key], hints[1], place.item(key), rules) for key in items}
        if isinstance(items, list) or hints[-1] is ...:
            hints = hints[:1] * len(items)
        pairs = enumerate(zip(items, hints, strict=True))
        return type(items)(self._build(*pair, place.item(index), rules) for index, pair in pairs)

    @staticmethod
    def _check_dtype(
        array: np.ndarray, hint: Any, rules: list[str], axes: str | None, place: _Place
    ) -> None:
        allowed = [rule for rule in rules if rule.startswith(("float", "complex", "int"))]
        if not allowed and hint in _DTYPES:
            allowed = ["float64"] if hint == FloatArray and axes else list(_DTYPES[hint])
        if not (array.dtype in allowed if allowed else array.dtype.kind in "biufmMOSU"):
            raise ValueError(f"{place.path} holds {array.dtype}, not {(*allowed, 'labels')[0]}")

    def _check_shape(self, shape: tuple[int, ...], axes: str | None, place: _Place) -> None:
        if axes is None:
            return
        terms = [term.partition(" + ") for term in axes.split(", ")]
        if len(terms) != len(shape) or any(
            axis.isdigit() and int(axis) != size
            for (axis, _, _), size in zip(terms, shape, strict=True)
        ):
            raise ValueError(f"{place.path} has shape {shape}, not ({axes})")
        for (axis, _, extra), size in zip(terms, shape, strict=True):
            self._sizes.append((place, axis, size - int(extra or 0)))

    def _check_values(self, array: np.ndarray, rules: list[str], place: _Place) -> None:
        if array.dtype.kind not in "ifc" or not array.size:
            return
        if np.isnan(array).any() if "infinite" in rules else not np.isfinite(array).all():
            raise ValueError(f"{place.path} is not finite")
        bounds = [rule.removeprefix("< ") for rule in rules if rule.startswith("< ")]
        if ("non-negative" in rules or bounds) and array.min() < 0:
            raise ValueError(f"{place.path} is negative")
        if "positive" in rules and array.min() <= 0:
            raise ValueError(f"{place.path} is not positive")
        self._largest_indices += [(place, axis, int(array.max())) for axis in bounds]
