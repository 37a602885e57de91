import numpy as np
from matplotlib.figure import Figure
from scipy.spatial import KDTree

from skshape import MahalanobisShapeRetriever
from skshape.curves import resample
from skshape.plot import AlignmentDisplay, RetrievalDisplay
from tests.pieces import arc, blob, moved


def farthest_from(path, points):
    return KDTree(resample(path, 2000, closed=False)).query(points)[0].max()


def test_a_piece_is_drawn_in_place_on_all_of_its_reference(rng):
    whole, ax = blob(rng), Figure().subplots()
    AlignmentDisplay.from_curves(moved(arc(whole, 0.2, 0.5), rng), whole, partial=True, ax=ax)
    piece, reference = ax.collections[-1].get_segments()
    assert np.allclose(reference[:-1], whole)
    assert farthest_from(arc(whole, 0.2, 0.5), piece) < 0.02
    assert "50%" in ax.get_title()


def test_hits_are_drawn_whole_with_the_matched_stretch_on_them(rng):
    wholes, ax = [blob(rng) for _ in range(4)], Figure().subplots()
    retriever = MahalanobisShapeRetriever(partial=True).fit(wholes)
    RetrievalDisplay.from_estimator(retriever, [moved(arc(wholes[2], 0.2, 0.5), rng)], 1, ax=ax)
    (query, hit), coloured = (each.get_segments() for each in ax.collections)
    stretch = np.vstack(coloured[len(coloured) // 2 :])
    assert np.allclose(hit[0], hit[-1])
    assert farthest_from(hit, stretch) < 0.01
    assert np.allclose(np.ptp(stretch, axis=0), np.ptp(query, axis=0), atol=0.03)
