"""Every public name is documented as scikit-learn would document it."""

import inspect
import re

import pytest
from numpydoc.docscrape import NumpyDocString
from sklearn.base import BaseEstimator

import skshape
from skshape.docstrings import parameters_of


def is_ours(thing):
    """Methods that scikit-learn writes into a class, such as ``set_fit_request``, are not."""
    return getattr(inspect.unwrap(thing), "__module__", "").startswith("skshape")


def find_public():
    """Name each function, class and method that a package exports, once."""
    top = [getattr(skshape, name) for name in skshape.__all__]
    exported = [getattr(m, name) for m in filter(inspect.ismodule, top) for name in m.__all__]
    names = {each: each.__name__ for each in top + exported if callable(each) and is_ours(each)}
    for owner in list(filter(inspect.isclass, names)):
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            function = inspect.unwrap(getattr(method, "__func__", method))
            if not name.startswith("_") and is_ours(function):
                names.setdefault(function, f"{owner.__name__}.{name}")
    return {name: each for each, name in names.items()}


PUBLIC = find_public()


def names_in(section):
    return [name.strip("\\* ") for entry in section for name in entry.name.split(",")]


def find_faults(thing):
    text = inspect.getdoc(thing) or ""
    sections = NumpyDocString(text)
    if not text:
        yield "no docstring"
    if re.search(r"^\s+As (in|for) `", text, re.MULTILINE):
        yield 'an "As in" entry: use parameters_of'
    if re.search(r"\b[Tt]he\s+paper\b", text):
        yield '"the paper": name it'
    if inspect.isclass(thing):
        if not issubclass(thing, BaseEstimator):
            if not sections["Parameters"]:
                return  # a result or an error, which users do not construct
        else:
            wanted = "Attributes", "See Also", "References", "Examples"
            yield from (f"no {name}" for name in wanted if not sections[name])
    signature = inspect.signature(thing)
    expected = [name for name in signature.parameters if name not in ("self", "cls")]
    if sorted(found := names_in(sections["Parameters"])) != sorted(expected):
        missing, extra = set(expected) - set(found), set(found) - set(expected)
        yield f"Parameters lacks {sorted(missing)} and has {sorted(extra)} too many"
    if bare := [entry for entry in sections["Parameters"] if not (entry.type or entry.desc)]:
        yield f"neither type nor description for {names_in(bare)}"
    gives_nothing = inspect.isclass(thing) or signature.return_annotation in (None, "None")
    if not (gives_nothing or sections["Returns"] or sections["Yields"]):
        yield "no Returns"


@pytest.mark.parametrize("name", PUBLIC)
def test_public_names_are_documented_in_full(name):
    assert list(find_faults(PUBLIC[name])) == []


def test_each_fault_is_found():
    class Careless(BaseEstimator):
        """Follow the paper.

        Parameters
        ----------
        first
        gone : int
            As in `Other`.
        """

        def __init__(self, first, second): ...

        def fit(self, X): ...

    assert len(list(find_faults(Careless))) == 8
    assert len(list(find_faults(Careless.fit))) == 3
    assert {"SE3MarkovClassifier.predict", "read_shapes", "Shapes.join"} <= set(PUBLIC)


def source(first, second=1, third=2):
    """Do it.

    Parameters
    ----------
    first : str
        The first.

        More on the first.
    second, third : int, default=1
        The others.

    Returns
    -------
    second : float
        Not a parameter.
    """


def test_bare_names_take_the_full_entry_with_their_own_default():
    @parameters_of(source)
    def target(own, first="a", second=None, third=5):
        """Do it again.

        Parameters
        ----------
        own : bool
        first, second
        third : int
            Another meaning.

        Returns
        -------
        second
        """

    assert target.__doc__.split("----------\n")[1].splitlines() == [
        "own : bool",
        'first : str, default="a"',
        "    The first.",
        "",
        "    More on the first.",
        "second : int, optional",
        "    The others.",
        "third : int",
        "    Another meaning.",
        "",
        "Returns",
        "-------",
        "second",
    ]
