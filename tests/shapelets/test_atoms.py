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
    constants = get_atom(atom)
    for offset in -1.2, 0.0, 0.4:
        angle = constants.frequency * offset
        slopes = wave(offset, np.exp(-(offset**2) / 2), np.cos(angle), np.sin(angle), constants)[2:]
        values = evaluate_atoms([offset - 1e-6, offset + 1e-6], 0, 1, atom=atom, closed=False)
        assert_allclose(slopes, (values[1, 0] - values[0, 0]) / 2e-6, atol=1e-7)


def test_a_wide_atom_overlaps_itself_round_a_closed_curve():
    at = sample_positions(50, closed=True)
    laps = [evaluate_atoms(at + lap, 0.3, 0.5, closed=False) for lap in range(-3, 4)]
    assert_allclose(evaluate_atoms(at, 0.3, 0.5), sum(laps), atol=1e-12)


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
