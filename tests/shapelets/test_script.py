import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import special_ortho_group

from skshape.shapelets import ShapeScript, find_shapelets
from tests.shapelets.shapes import blob, rms


@pytest.fixture
def script(rng):
    return find_shapelets(blob(rng), 12)


@pytest.mark.parametrize("factor", [0.0, 2.5])
def test_an_edit_moves_only_its_own_stretch(script, factor):
    index, before = script.widths.argmin(), script.to_curve(1000)
    edited = script.scale(index, factor) if factor else script.drop(index)
    gaps = np.abs((np.arange(1000) / 1000 - script.positions[index] + 0.5) % 1 - 0.5)
    outside = gaps > 3 * script.widths[index]
    assert outside.mean() > 0.8
    assert_allclose(edited.to_curve(1000)[outside], before[outside], atol=1e-14)
    moved = rms(edited.to_curve(1000), before)
    assert_allclose(moved**2, (factor - 1) ** 2 * script.energies[index], rtol=1e-4)
    assert_array_equal(script.to_curve(1000), before)


def test_shapelets_add_up(script):
    base = script[:0].to_curve()
    assert_allclose(base + sum(one.to_curve() - base for one in script), script.to_curve())


def test_slices_masks_and_lists_select_shapelets(script):
    assert_array_equal(script[:5].coefficients, script.coefficients[:5])
    assert_array_equal(script[[3, -1]].positions, script.positions[[3, 11]])
    assert_array_equal(
        script.drop(script.widths < 0.04).widths, script.widths[script.widths >= 0.04]
    )
    assert len(script.drop([])) == 12
    with pytest.raises(IndexError):
        script.drop(12)


def test_any_resolution_gives_the_same_curve(script):
    assert_allclose(
        pickle.loads(pickle.dumps(script)).to_curve(10_000)[::100], script.to_curve(100)
    )


@pytest.mark.parametrize(("n_dims", "sign"), [(2, 1), (2, -1), (3, 1)])
def test_geometry_is_what_a_ruler_measures(n_dims, sign, rng):
    axes = special_ortho_group.rvs(n_dims, random_state=rng)[:, :2]

    def lobe(shear):
        coefficients = (axes @ [[0.1, shear], [0.0, sign * 0.03]])[None]
        places = np.array([0.5]), np.array([0.05])
        return ShapeScript(np.zeros(n_dims), np.zeros((n_dims, 2)), *places, coefficients)

    geometry = lobe(0.02).geometry
    along, across = (lobe(0.02).to_curve(10_000) @ axes).T
    assert_allclose(geometry.directions[0], axes[:, 0])
    assert_allclose(geometry.lengths, along[5000])
    assert_allclose(geometry.widths, sign * np.ptp(across), rtol=1e-4)
    flanks = along[(sign * across).argmax()] - along[(sign * across).argmin()]
    assert_allclose(geometry.shears, flanks, rtol=1e-4)
    assert lobe(0.0)[:0].geometry.directions.shape == (0, n_dims)
