import numpy as np
import pytest
from numpy.testing import assert_allclose

from skshape.shapelets import evaluate_atoms, sample_positions
from skshape.shapelets.atoms import get_atom, wave


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(("atom", "f", "cut", "p"), [("lobe", 1 / 6, 3, 1), ("paper", 1, 1.5, 0)])
def test_atoms_follow_the_formula_at_unit_norm(atom, f, cut, p, closed):
    def formula(u):
        window = (np.exp(-(u**2) / 2) - p * np.exp(-(cut**2) / 2)) * (abs(u) <= cut)
        return window[:, None] * np.column_stack(
            [np.cos(2 * np.pi * f * u), np.sin(2 * np.pi * f * u)]
        )

    at, position, width = sample_positions(101, closed=closed), 0.9713, 0.06
    norms = np.sqrt((formula((np.linspace(0, 1, 200_000) - 0.5) / width) ** 2).mean(axis=0))
    expected = sum(formula((at + lap - position) / width) for lap in range(1 + closed)) / norms
    values = evaluate_atoms(at, [position], [width], atom=atom, closed=closed)
    assert_allclose(values[:, 0], expected, atol=1e-3)


@pytest.mark.parametrize("atom", ["lobe", "paper"])
def test_slopes_match_finite_differences(atom):
    for offset in -1.2, 0.0, 0.4:
        ahead, behind = (np.array(wave(offset + h, get_atom(atom))) for h in (1e-6, -1e-6))
        assert_allclose(wave(offset, get_atom(atom))[2:], (ahead - behind)[:2] / 2e-6, atol=1e-7)


@pytest.mark.parametrize(
    ("positions", "widths", "message"),
    [
        ([0.1, 0.2], [0.1], "one width for each"),
        ([0.1], [0.0], "above zero"),
        ([np.nan], [1], "finite"),
    ],
)
def test_bad_atoms_are_refused(positions, widths, message):
    with pytest.raises(ValueError, match=message):
        evaluate_atoms([0.0], positions, widths)
