"""Make a gallery of shapes to search, and save it."""

from argparse import ArgumentParser, Namespace

import skshape
from skshape.cli.options import add_comparison, add_format, add_output, add_partial, comparison
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, read

HELP = "make a gallery to search, and save it"


def add_arguments(parser: ArgumentParser) -> None:
    add_reading(parser)
    add_comparison(parser, tuned=False)
    parser.add_argument("--learn", action="store_true", help="learn the metric from the labels")
    parser.add_argument("--diffusion", action="store_true", help="re-rank by diffusion")
    add_output(parser, "-o", "--output", kind="model", required=True, metavar="MODEL")
    add_partial(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    shapes, rerank = read(args), "diffusion" if args.diffusion else None
    if args.learn and "" in shapes.labels:
        raise ValueError(
            f"--learn needs a label for every curve, but {shapes.names[shapes.labels == ''][0]} "
            "has none. Label it, or leave out --learn."
        )
    options = {"n_points": args.n_points, "mirror": args.mirror, "rerank": rerank}
    options["partial"] = args.partial
    retriever = skshape.MahalanobisShapeRetriever(**options, **comparison(args, shapes.closed))
    retriever.fit(shapes.curves, shapes.labels if args.learn else None)
    skshape.save(retriever, args.output, metadata={"names": shapes.names, "labels": shapes.labels})
    return [{"n_curves": len(shapes)}]
