"""Find the clusters, outliers and copies among shapes, and test whether groups differ."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

import skshape
from skshape.cli.options import add_comparison, add_format, add_groups, add_report, comparison
from skshape.cli.output import Rows, as_rows, note
from skshape.cli.reading import add_reading, column, read, title_of, with_table

HELP = "find clusters, outliers and copies, and compare groups"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=False)
    add = parser.add_argument
    add("--by", metavar="COLUMN", help="compare the groups that this column names")
    add_groups(parser, "the plant, site or patient to permute whole (default: the picture)")
    add("--clusters", type=int, metavar="N", help="default: the most distinct of 2 to 10")
    add("--permutations", type=int, default=999, metavar="N", help="default: 999")
    add(
        "--align",
        choices=["start", "elastic", "none"],
        default="start",
        help="find where the points start (the default), also slide them, or keep the first",
    )
    add("--upright", action=BooleanOptionalAction, help="all lie one way (default: as it looks)")
    add_report(parser, "skshape-explore.html")
    add_format(parser)


def run(args: Namespace) -> Rows:
    from skshape.exploration import explore

    if args.groups and not args.by:
        raise ValueError("--groups is for the test, so also name the column to test with --by.")
    shapes = read(args)
    for flag, name in ("--by", args.by), ("--groups", args.groups):
        if name:
            column(shapes, name, flag)
    transformer = skshape.ProcrustesTransformer(
        n_points=args.n_points,
        mirror=args.mirror,
        align=None if args.align == "none" else args.align,
        upright="auto" if args.upright is None else args.upright,
        **comparison(args, shapes.closed),
    )
    found = explore(
        shapes,
        args.by,
        groups=args.groups,
        transformer=transformer,
        n_clusters=args.clusters,
        n_permutations=args.permutations,
    )
    if found.comparison:
        note(args, found.comparison.summary())
    if args.report:
        skshape.plot.write_exploration_report(args.report, shapes, found, title=title_of(args))
    table = found.specimens
    numbers = table.columns[table.columns.str.fullmatch(r"PC\d+|centroid_size|unusualness")]
    table = table.assign(**{name: table[name].map("{:.6g}".format).map(float) for name in numbers})
    return with_table(args, shapes, as_rows(table), shown=[args.by, args.groups])
