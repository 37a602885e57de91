"""One module for each command, as calls to the public API.

Each has ``HELP``, ``add_arguments(parser)`` and ``run(args)``, which gives the rows or the
DataFrame to print, or None. They reach the library through the lazy ``skshape`` package, so that
``--help`` is instant.
"""
