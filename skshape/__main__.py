"""Run the command line as ``python -m skshape``."""

from skshape.cli import main

raise SystemExit(main())
