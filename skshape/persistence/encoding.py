"""Turn an estimator into JSON and a list of arrays, and back."""

from typing import Any

import numpy as np

from skshape.persistence.table import ESTIMATORS, RECORDS

_SEQUENCES = {"list": list, "tuple": tuple}


def _is_state(name: str) -> bool:
    """Tell fitted attributes, and what ``set_output`` chose, from parameters and caches."""
    return (name.endswith("_") and not name.startswith("_")) or name == "_sklearn_output_config"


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
    if RECORDS.get(kind.__name__) is kind:
        return {"type": kind.__name__, "fields": each(value._asdict())}
    if ESTIMATORS.get(kind.__name__) is kind:
        state = {name: item for name, item in vars(value).items() if _is_state(name)}
        parameters = each(value.get_params(deep=False))
        return {"type": kind.__name__, "parameters": parameters, "state": each(state)}
    raise TypeError(
        f"A {kind.__name__} cannot be saved: a model file holds skshape's own estimators, arrays "
        "and plain values. From a search save best_estimator_; from a Pipeline, its skshape step."
    )


def decode(node: Any, arrays: list[np.ndarray]) -> Any:
    """Undo `encode`. Nothing is imported or called by a name that the file gives."""

    def each(items: Any) -> Any:
        if isinstance(items, dict):
            return {name: decode(item, arrays) for name, item in items.items()}
        return [decode(item, arrays) for item in items]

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
    if kind in RECORDS:
        return RECORDS[kind](**each(node["fields"]))
    if kind not in ESTIMATORS or not all(map(_is_state, node["state"])):
        raise ValueError(f"it holds a {kind!r} that skshape does not know")
    estimator = ESTIMATORS[kind](**each(node["parameters"]))
    vars(estimator).update(each(node["state"]))
    return estimator
