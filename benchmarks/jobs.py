"""Every public call on curves, on generated shapes that no default was chosen on."""

import numpy as np

import skshape
from skshape.alignment import find_alignment
from skshape.curves import evolve_curve, resample
from skshape.datasets import make_bodies
from skshape.io import write_shapes
from skshape.parts import find_parts, measure_parts
from skshape.shapelets import find_shapelets


def outlines(count, n_vertices=300, closed=True, n_dims=2):
    """Bodies with two to seven limbs, labelled by that number."""
    bodies = make_bodies(count, random_state=1)
    curves = [resample(curve, n_vertices, closed=True) for curve in bodies.curves]
    if n_dims == 3:
        curves = [np.column_stack([c, np.sin(c[:, 0] / c.std()) * c.std() / 2]) for c in curves]
    return curves if closed else [c[: 2 * n_vertices // 3] for c in curves], list(
        map(len, bodies.tips)
    )


def jobs(folder, count=300, n_vertices=300, closed=True, n_dims=2, n_jobs=1, **resolution):
    """Give the calls that suit these curves, in an order in which each has what it needs.

    Functions of one curve run on a tenth of them. Queries meet a gallery of 300.
    """
    known, y = outlines(max(count, 300), n_vertices, closed, n_dims)
    X, few, gallery = known[:count], known[: max(count // 10, 1)], known[:300]
    shape = {"closed": closed, **resolution}
    classifier, model, space, retriever, shapelets, elastic, procrustes = (
        estimator(n_jobs=n_jobs, **shape)
        for estimator in (
            skshape.SE3MarkovClassifier,
            skshape.SE3MarkovModel,
            skshape.TangentSpaceTransformer,
            skshape.MahalanobisShapeRetriever,
            skshape.ShapeletTransformer,
            skshape.ElasticShapeTransformer,
            skshape.ProcrustesTransformer,
        )
    )
    small = skshape.MahalanobisShapeRetriever(n_jobs=n_jobs, **shape).fit(gallery, y[:300])
    of_pieces = skshape.SE3MarkovClassifier(partial=True, n_jobs=n_jobs, **shape)
    arcs = [x[: len(x) // 2] for x in few]
    calls = {
        "SE3MarkovClassifier.fit": lambda: classifier.fit(known, y),
        "SE3MarkovClassifier.predict": lambda: classifier.predict(X),
        "SE3MarkovClassifier.fit, partial": lambda: of_pieces.fit(known, y),
        "SE3MarkovClassifier.predict, arcs (a tenth)": lambda: of_pieces.predict(arcs),
        "ElasticShapeTransformer.fit": lambda: elastic.fit(known),
        "ElasticShapeTransformer.transform": lambda: elastic.transform(X),
        "ProcrustesTransformer.fit": lambda: procrustes.fit(known),
        "ProcrustesTransformer.transform": lambda: procrustes.transform(X),
        "measure_shapes": lambda: skshape.measure_shapes(X, closed=closed, n_jobs=n_jobs),
        "SE3MarkovModel.fit, mean_shape_": lambda: model.fit(known).mean_shape_,
        "SE3MarkovModel.score_samples": lambda: model.score_samples(X),
        "SE3MarkovModel.mahalanobis": lambda: model.mahalanobis(X),
        "SE3MarkovModel.mahalanobis(X, 300)": lambda: model.mahalanobis(X, gallery),
        "SE3MarkovModel.sample": lambda: model.sample(count, simple=closed),
        "SE3MarkovModel.geodesic": lambda: [model.geodesic(x, known[-1]) for x in few],
        "TangentSpaceTransformer.fit": lambda: space.fit(known),
        "TangentSpaceTransformer.transform, inverse": lambda: space.inverse_transform(
            space.transform(X)
        ),
        "MahalanobisShapeRetriever.fit": lambda: retriever.fit(known, y),
        "MahalanobisShapeRetriever.index": lambda: retriever.index(X),
        "MahalanobisShapeRetriever.query_class": lambda: retriever.query_class(y[0], 1),
        "MahalanobisShapeRetriever.kneighbors": lambda: small.kneighbors(few),
        "MahalanobisShapeRetriever.novelty": lambda: small.novelty(few),
        "ShapeletTransformer.fit": lambda: shapelets.fit(known),
        "ShapeletTransformer.transform": lambda: shapelets.transform(X),
        "ShapeletTransformer.decompose": lambda: shapelets.decompose(few),
        "pairwise_shape_distances(X, 300)": lambda: skshape.pairwise_shape_distances(
            X, gallery, n_jobs=n_jobs, **shape
        ),
        "find_alignment": lambda: [find_alignment(x, known[-1], **shape) for x in few],
        "find_shapelets": lambda: [find_shapelets(x, **shape) for x in few],
        "save, load": lambda: (
            skshape.save(classifier, f"{folder}/m"),
            skshape.load(f"{folder}/m"),
        ),
        "write_shapes": lambda: write_shapes(f"{folder}/shapes.csv", X, closed=closed),
        "read_shapes": lambda: skshape.read_shapes(f"{folder}/shapes.csv"),
    }
    if not closed or n_dims == 3:
        return calls
    dictionary = skshape.PartDictionary(n_jobs=n_jobs, **resolution)
    grammar, examples = skshape.ShapeGrammar(n_jobs=n_jobs, **resolution), known[: len(known) // 10]
    return calls | {
        "EllipticFourierTransformer": lambda: skshape.EllipticFourierTransformer().fit_transform(X),
        "SE3MarkovModel.complete (a tenth)": lambda: model.complete(arcs),
        "evolve_curve": lambda: [evolve_curve(x, **resolution) for x in few],
        "find_parts": lambda: [find_parts(x, **resolution) for x in few],
        "measure_parts": lambda: measure_parts(X, n_jobs=n_jobs, **resolution),
        "PartDictionary.fit": lambda: dictionary.fit(known),
        "PartDictionary.transform": lambda: dictionary.transform(X),
        "ShapeGrammar.fit (a tenth)": lambda: grammar.fit(examples),
        "ShapeGrammar.score_samples (a tenth)": lambda: grammar.score_samples(few),
        "ShapeGrammar.parse (a tenth)": lambda: grammar.parse(few),
        "ShapeGrammar.sample": lambda: grammar.sample(count),
    }
