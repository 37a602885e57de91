"""Each command, as calls to the public API."""

import sys
from argparse import Namespace
from typing import Any

import numpy as np

import skshape
from skshape.cli.output import check_output, print_table
from skshape.curves import check_curves
from skshape.io import Shapes, read_shapes, write_shapes
from skshape.threads import progress_bars, run_each

Rows = list[dict[str, Any]]


def run(args: Namespace) -> None:
    """Check where the command will write, run it, and print its table."""
    given = vars(args)
    inputs = [*given.get("shapes", []), *([args.model] if "model" in given else [])]
    if output := given.get("output") or given.get("report"):
        check_output(output, inputs)
    with progress_bars(not args.quiet):
        rows = _COMMANDS[args.command](args)
    if rows:
        print_table(rows, args.format)
    if output:
        _note(args, f"Wrote {output}.")


def _note(args: Namespace, text: str) -> None:
    if not args.quiet:
        print(text, file=sys.stderr)


def _read(args: Namespace, closed: bool | str = "auto") -> Shapes:
    shapes = read_shapes(
        args.shapes if len(args.shapes) > 1 else args.shapes[0],
        objects=args.objects,
        background=args.background,
        closed=closed if args.closed is None else args.closed,
        on_error="skip" if args.skip_unreadable else "raise",
        n_jobs=args.jobs,
        progress=not args.quiet and sys.stderr.isatty(),
    )
    if shapes.left_out or not args.quiet:
        print(shapes.summary(), file=sys.stderr)
    check_curves(shapes.curves, closed=shapes.closed, names=shapes.names)
    return shapes


def _load(args: Namespace, *usable: str, maker: str) -> tuple[Any, dict[str, Any]]:
    """Give the saved model, which must have one of the ``usable`` attributes, and its metadata."""
    model, metadata = skshape.persistence.load_with_metadata(args.model)
    if not any(hasattr(model, name) for name in usable):
        raise ValueError(
            f"{args.model} holds a {type(model).__name__}. Make one with skshape {maker}."
        )
    return model.set_params(n_jobs=args.jobs), metadata


def _comparison(args: Namespace, shapes: Shapes) -> dict[str, Any]:
    return {
        "closed": shapes.closed,
        "directed": args.directed,
        "normalize_size": not args.keep_size,
        "normalize_rotation": not args.keep_rotation,
        "n_jobs": args.jobs,
    }


def _grid(args: Namespace) -> dict[str, Any]:
    return {
        "n_points": args.n_points,
        "mirror": (False, True) if args.mirror is None else [args.mirror],
    }


def _evaluate_shapes(
    args: Namespace, shapes: Shapes, estimator: Any, title: str, **options: Any
) -> Rows:
    evaluation = skshape.evaluation.evaluate(
        shapes.curves,
        shapes.labels,
        estimator,
        n_jobs=args.jobs,
        progress=not args.quiet,
        **options,
    )
    if args.report:
        _note(args, f"Accuracy {evaluation.accuracy:.1%}. Drawing the report...")
        skshape.plot.write_evaluation_report(
            args.report, shapes, evaluation, estimator, title=title
        )
    return [evaluation.summary()]


def _demo(args: Namespace) -> Rows:
    _note(args, "Classifying letters across fonts. The first run also compiles the kernels.")
    shapes = skshape.datasets.load_glyphs("ACEFGKMRSW")
    return _evaluate_shapes(
        args, shapes, None, "Letters in 20 fonts", n_points=(16, 32, 64), n_folds=3
    )


def _evaluate(args: Namespace) -> Rows:
    shapes = _read(args)
    estimator = skshape.SE3MarkovClassifier(**_comparison(args, shapes))
    title = args.shapes[0].resolve().name
    return _evaluate_shapes(args, shapes, estimator, title, n_folds=args.folds, **_grid(args))


def _fit(args: Namespace) -> Rows:
    shapes, grid = _read(args), _grid(args)
    model = skshape.SE3MarkovClassifier(**_comparison(args, shapes))
    best = {name: values[0] for name, values in grid.items()}
    if len(grid["n_points"]) * len(grid["mirror"]) > 1:
        options = {**grid, "n_jobs": args.jobs, "progress": not args.quiet}
        best = skshape.evaluation.tune(shapes.curves, shapes.labels, model, **options).best_params
    skshape.save(model.set_params(**best).fit(shapes.curves, shapes.labels), args.output)
    return [{"n_curves": len(shapes), "n_classes": len(model.classes_), **best}]


def _predict(args: Namespace) -> Rows:
    model, _ = _load(args, "predict_proba", maker="fit")
    shapes = _read(args, model.closed)
    chances = model.predict_proba(shapes.curves)
    rows = zip(
        shapes.names, model.classes_[chances.argmax(axis=1)], chances.max(axis=1), strict=True
    )
    return [{"name": name, "label": label, "probability": round(p, 6)} for name, label, p in rows]


def _index(args: Namespace) -> Rows:
    shapes, rerank = _read(args), "diffusion" if args.diffusion else None
    options = {"n_points": args.n_points, "mirror": args.mirror, "rerank": rerank}
    retriever = skshape.MahalanobisShapeRetriever(**options, **_comparison(args, shapes))
    retriever.fit(shapes.curves, shapes.labels if args.learn else None)
    skshape.save(retriever, args.output, metadata={"names": shapes.names, "labels": shapes.labels})
    return [{"n_curves": len(shapes)}]


def _search(args: Namespace) -> Rows:
    retriever, metadata = _load(args, "kneighbors", maker="index")
    shapes, size = _read(args, retriever.closed), retriever.n_samples_fit_
    names = metadata.get("names", np.arange(size))
    labels = metadata.get("labels", retriever.labels_)
    count, rows = min(10, size) if args.neighbors is None else args.neighbors, []
    distances, indices = retriever.kneighbors(shapes.curves, count)
    for (query, rank), hit in np.ndenumerate(indices):
        row = {"query": shapes.names[query], "rank": rank + 1, "name": names[hit]}
        label = "" if labels is None else labels[hit]
        rows.append(row | {"label": label, "distance": round(distances[query, rank], 6)})
    if args.report:
        options = {"n_neighbors": count, "query_names": shapes.names, "gallery_names": names}
        skshape.plot.write_search_report(args.report, retriever, shapes.curves, **options)
    return rows


def _sample(args: Namespace) -> Rows:
    saved, _ = _load(args, "sample", "models_", maker="fit")
    models = {
        str(label): model for label, model in getattr(saved, "models_", {"sample": saved}).items()
    }
    if not models or args.label not in (None, *models):
        raise ValueError(
            f"{args.model} has no class {args.label!r}. Its classes are {list(models)}."
        )
    chosen = list(models) if args.label is None else [args.label]
    options = {"simple": False} if args.allow_crossings and hasattr(saved, "closed") else {}
    curves = [c for label in chosen for c in models[label].sample(args.count, args.seed, **options)]
    labels = np.repeat(chosen, args.count)
    names = [f"{label}-{index % args.count + 1}" for index, label in enumerate(labels)]
    if args.output:
        write_shapes(
            args.output, curves, labels=labels, names=names, closed=getattr(saved, "closed", True)
        )
        return []
    return [
        {"name": name, "label": label, **dict(zip("xyz", point, strict=False))}
        for name, label, curve in zip(names, labels, curves, strict=True)
        for point in curve
    ]


def _part_rows(index: int, shapes: Shapes, n_parts: Any) -> Rows:
    try:
        tree = skshape.parts.find_parts(shapes.curves[index], n_parts)
    except ValueError as error:
        raise ValueError(f"{shapes.names[index]}: {error}") from error
    whole = {"name": shapes.names[index], "label": shapes.labels[index], "n_parts": len(tree)}
    return [whole | part for part in tree.to_frame().reset_index().to_dict("records")] or [whole]


def _parts(args: Namespace) -> Rows:
    shapes, n_parts = _read(args), "auto" if args.n_parts is None else args.n_parts
    if not shapes.closed:
        raise ValueError("These curves are open, and only closed outlines have parts.")
    tables = run_each(_part_rows, range(len(shapes)), shapes, n_parts, n_jobs=1)
    return [row for rows in tables for row in rows]


def _convert(args: Namespace) -> Rows:
    shapes = _read(args)
    write_shapes(
        args.output, shapes.curves, labels=shapes.labels, names=shapes.names, closed=shapes.closed
    )
    return []


_COMMANDS = {
    "demo": _demo,
    "evaluate": _evaluate,
    "fit": _fit,
    "predict": _predict,
    "index": _index,
    "search": _search,
    "sample": _sample,
    "parts": _parts,
    "convert": _convert,
}
