"""Turn values into JSON and a list of arrays, and back into values that nobody has checked."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

import skshape
from skshape.base import CurveEstimator

OUTPUT_CONFIG = "_sklearn_output_config"  # where ``set_output`` keeps its choice
_SEQUENCES = {"list": list, "tuple": tuple}


class StoredRecord(dict[str, Any]):
    """The fields of a record. Its class is whichever the annotation of its place names."""


class StoredEstimator(NamedTuple):
    """An estimator as a file has it. Version 1 has no revision and no durable part."""

    name: str
    parameters: dict[str, Any]
    output: Any
    durable: dict[str, Any]
    revision: int | None
    fitted: dict[str, Any]


def find_estimator(name: str) -> Any:
    """Give the public estimator of this name, or None. A file can name no other class."""
    found = getattr(skshape, name) if name in dir(skshape) else None
    return found if isinstance(found, type) and issubclass(found, CurveEstimator) else None


def _fitted_attributes(estimator: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in vars(estimator).items()
        if name.endswith("_")
        and not name.startswith("_")
        and not isinstance(getattr(type(estimator), name, None), cached_property)
    }


def encode(value: Any, arrays: list[np.ndarray]) -> Any:
    """Give a plain JSON value, or ``{"type": ...}``. Arrays are appended to ``arrays``."""
    kind = type(value)

    def each(items: Any) -> Any:
        if isinstance(items, dict):
            return {name: encode(item, arrays) for name, item in items.items()}
        return [encode(item, arrays) for item in items]

    if value is None or kind in (bool, int, float, str):
        return value
    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"type": "objects", "items": each(value)}
    if isinstance(value, np.ndarray | np.generic):
        arrays.append(np.asarray(value))
        return {
            "type": "array" if isinstance(value, np.ndarray) else "scalar",
            "at": len(arrays) - 1,
        }
    if kind in (list, tuple, range):
        return {"type": "tuple" if kind is tuple else "list", "items": each(value)}
    if kind is dict:
        return {"type": "dict", "keys": each(list(value)), "items": each(value.values())}
    if kind is np.random.RandomState:
        return {"type": "random", "items": each(value.get_state())}
    if isinstance(value, tuple) and kind.__module__.startswith("skshape."):
        return {"type": "record", "fields": each(dict(zip(kind._fields, value, strict=True)))}
    if find_estimator(kind.__name__) is kind:
        fitted = _fitted_attributes(value)
        return {
            "type": kind.__name__,
            "parameters": each(value.get_params(deep=False)),
            "output": encode(getattr(value, OUTPUT_CONFIG, None), arrays),
            "durable": each({name: fitted.pop(name) for name in kind._durable if name in fitted}),
            "revision": kind._revision,
            "fitted": each(fitted),
        }
    raise TypeError(
        f"A {kind.__name__} cannot be saved: a model file holds skshape's own estimators, arrays "
        "and plain values. From a search save best_estimator_; from a Pipeline, its skshape step."
    )


def decode(
    node: Any, arrays: list[np.ndarray], finish: Callable[[StoredEstimator], Any] | None = None
) -> Any:
    """Undo `encode`, leaving records and estimators as stored, or passing those to ``finish``."""

    def each(items: Any, finish: Any = finish) -> Any:
        if isinstance(items, dict):
            return {name: decode(item, arrays, finish) for name, item in items.items()}
        return [decode(item, arrays, finish) for item in items]

    if not isinstance(node, dict):
        return node
    kind = node["type"]
    if kind in ("array", "scalar"):
        return arrays[node["at"]] if kind == "array" else arrays[node["at"]][()]
    if kind in _SEQUENCES:
        return _SEQUENCES[kind](each(node["items"]))
    if kind == "objects":
        return np.fromiter(each(node["items"]), object)
    if kind == "dict":
        return dict(zip(each(node["keys"]), each(node["items"]), strict=True))
    if kind == "random":
        rng = np.random.RandomState()
        rng.set_state(tuple(each(node["items"])))
        return rng
    if "fields" in node:
        return StoredRecord(each(node["fields"]))
    parameters = each(node["parameters"])
    if "state" in node:
        state = each(node["state"], None)
        stored = StoredEstimator(kind, parameters, state.pop(OUTPUT_CONFIG, None), {}, None, state)
    else:
        durable, fitted = each(node["durable"], None), each(node["fitted"], None)
        output = decode(node["output"], arrays)
        stored = StoredEstimator(kind, parameters, output, durable, int(node["revision"]), fitted)
    return finish(stored) if finish else stored


def as_stored(estimator: Any) -> StoredEstimator:
    """Give an estimator as a file would have it, without copying its arrays."""
    arrays: list[np.ndarray] = []
    return decode(encode(estimator, arrays), arrays)
