"""Find the shapes in a gallery that are most like each query."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import skshape
from skshape.cli.options import add_format, add_partial, add_report
from skshape.cli.output import Rows
from skshape.cli.reading import add_reading, load_model, read_queries, with_table

HELP = "find the shapes in a gallery most like each query"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, help="from skshape index")
    add_reading(parser, "the queries")
    parser.add_argument("-k", "--neighbors", type=int, metavar="N", help="default: up to 10")
    add_report(parser, "skshape-search.html")
    add_partial(parser)
    add_format(parser)


def run(args: Namespace) -> Rows:
    retriever, metadata = load_model(args, "kneighbors", maker="index")
    shapes, size = read_queries(args, retriever, maker="index"), retriever.n_samples_fit_
    names = metadata.get("names", range(size))
    labels = metadata.get("labels", retriever.labels_)
    count = min(10, size) if args.neighbors is None else args.neighbors
    if size > 1:
        distances, indices, novelty = retriever.kneighbors_with_novelty(shapes.curves, count)
    else:
        (distances, indices), novelty = retriever.kneighbors(shapes.curves, count), None
    if args.report:
        skshape.plot.write_search_report(
            args.report,
            retriever,
            shapes.curves,
            query_names=shapes.names,
            gallery_names=names,
            gallery_labels=labels,
            hits=(distances, indices),
            novelty=novelty,
        )
    rows = [
        {
            "query": query,
            "rank": rank + 1,
            "name": names[hit],
            "label": "" if labels is None else labels[hit],
            "distance": round(distances[row, rank], 6),
            "novelty": None if novelty is None else round(novelty[row], 6),
        }
        for row, query in enumerate(shapes.names)
        for rank, hit in enumerate(indices[row])
    ]
    return with_table(args, shapes, rows, [row // count for row in range(len(rows))])
