import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from skshape.curves import is_simple, resample, signed_area
from skshape.datasets.bodies import make_bodies, make_grammar_bodies, make_stars


@pytest.mark.parametrize("make", [make_bodies, make_stars, make_grammar_bodies])
def test_outlines_are_simple_with_a_tip_in_the_middle_of_each_span(make):
    bodies = make(10)
    assert_array_equal(bodies.curves[9], make(10).curves[9])
    for curve, spans, tips, types in zip(*bodies, strict=True):
        assert is_simple(curve, closed=True)
        assert signed_area(curve) > 0
        assert len(types) == len(tips)
        middles = spans[:, 0] + np.diff(spans)[:, 0] % 1 / 2
        assert_allclose(
            resample(curve, 2000, closed=True)[(2000 * middles).astype(int)], tips, atol=0.2
        )


@pytest.mark.parametrize(("shuffle", "expected"), [(False, 0.7), (True, 0.25)])
def test_planted_types_follow_their_chain_unless_shuffled(shuffle, expected):
    rings = make_grammar_bodies(150, shuffle=shuffle).types
    steps = np.concatenate([np.roll(ring, -1) - ring for ring in rings]) % 4
    assert np.mean(steps == 1) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("n_limbs", [0, 9, (5, 3)])
def test_impossible_counts_are_refused(n_limbs):
    with pytest.raises(ValueError, match="n_limbs"):
        make_bodies(1, n_limbs=n_limbs)
