from skshape.docstrings import parameters_of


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
