"""Make estimators from what a file holds: as they are, rebuilt, or migrated from version 1."""

from typing import Any, get_type_hints

from skshape.persistence.encoding import OUTPUT_CONFIG, StoredEstimator, as_stored, find_estimator
from skshape.persistence.schema import Checker


class NewerFileError(ValueError):
    """The file comes from a later release."""


def restore(stored: StoredEstimator, expected: Any = Any) -> Any:
    """Check a stored estimator, which must be of the class ``expected``, and make it."""
    kind = find_estimator(stored.name)
    if kind is None:
        raise ValueError(f"it holds a {stored.name!r} that skshape does not know")
    if expected not in (Any, kind) and expected is not _migrations().get(stored.name, [Any])[0]:
        raise ValueError(f"it holds a {stored.name} in the place of something else")
    if stored.revision is not None:
        estimator = _restore_version_2(stored, kind)
    elif stored.fitted.keys() <= {"n_dims_", "guides_"}:  # all that a refused fit left behind
        estimator = kind(**stored.parameters)
    else:
        stand_in, migrate = _migrations()[stored.name]
        checker, hints = Checker(stored.name, restore), _hints(stand_in)
        old = stand_in(**checker.fields({**stored.fitted, "parameters": stored.parameters}, hints))
        checker.implied_axes(old)
        checker.check_axes()
        if expected is stand_in:  # the migration of the estimator that holds it decides
            return old
        # What follows from the fields of today's records is checked as in any other file.
        estimator = restore(as_stored(migrate(old)))
    if stored.output is not None:
        setattr(estimator, OUTPUT_CONFIG, {"transform": str(stored.output["transform"])})
    return estimator


def _migrations() -> dict[str, Any]:
    from skshape.persistence.version_1 import MIGRATIONS  # which imports every estimator

    return MIGRATIONS


def _hints(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def _restore_version_2(stored: StoredEstimator, kind: Any) -> Any:
    if stored.revision > kind._revision:
        raise NewerFileError(f"holds a {stored.name} of revision {stored.revision}")
    estimator = kind(**stored.parameters)
    if not (stored.durable or stored.fitted):
        return estimator
    is_current = stored.revision == kind._revision
    if not (is_current or hasattr(kind, "_rebuild")):
        raise ValueError(f"no release wrote a {stored.name} of revision {stored.revision}")
    hints = {
        name: hint
        for name, hint in _hints(kind).items()
        if name.endswith("_") and name[0] != "_" and (is_current or name in kind._durable)
    }
    checker = Checker(stored.name, restore)
    values = stored.durable | stored.fitted if is_current else stored.durable
    vars(estimator).update(checker.fields(values, hints))
    if is_current:
        checker.implied_axes(estimator)
    checker.check_axes()
    if not is_current:
        estimator._rebuild()
    return estimator
