import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import special_ortho_group

from skshape.alignment import find_alignment, pairwise_shape_distances
from skshape.alignment.descriptors import describe_points, feature_reaches
from skshape.alignment.partial.viterbi import match_pieces
from tests.pieces import arc, blob, fibre, moved, snapped


def slow_cost(rows, known, whole, prices, n_run_up, closed):
    penalty, cap, jump = prices
    costs = np.minimum(np.linalg.norm((rows[:, None] - whole) * known[:, None], axis=-1), cap)
    advance = np.arange(len(whole))[:, None] - np.arange(len(whole))
    advance = advance % len(whole) if closed else advance
    tolls = np.minimum(np.select([advance == 4, abs(advance - 4) == 1], [0, penalty], np.inf), jump)
    totals, least = costs[0], [0]
    for row in [*costs[:n_run_up], *np.roll(costs, -n_run_up, axis=0)][1:]:
        least.append(totals.min())
        totals = (totals + tolls).min(axis=1) + row
    return (totals.min() - least[n_run_up]) / len(rows), costs, tolls


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(
    ("prices", "n_run_up"), [((0.1, np.inf, np.inf), 0), ((0.1, 0.8, 0.3), 0), ((0.1, 0.8, 0.3), 3)]
)
def test_the_kernel_finds_the_cheapest_path(closed, prices, n_run_up, rng):
    blocks, wholes = rng.random((2, 7, 4, 5), np.float32), rng.random((19, 31, 5), np.float32)
    known, members = rng.random((7, 5)) < 0.7, np.arange(19)[::-1].copy()
    means, paths = match_pieces(blocks, known, wholes, members, prices, n_run_up, closed, True)
    for sequence, rows in enumerate(blocks.swapaxes(1, 2).reshape(8, 7, 5)):
        for slot, member in enumerate(members):
            best, costs, tolls = slow_cost(rows, known, wholes[member], prices, n_run_up, closed)
            assert means[sequence, slot] == pytest.approx(best, abs=1e-5)
            path = paths[sequence, slot] % 31
            walked = costs[np.arange(7), path].sum() + tolls[path[1:], path[:-1]].sum()
            assert n_run_up or walked / 7 == pytest.approx(best, abs=1e-5)


@pytest.mark.parametrize("n_dims", [2, 3])
def test_a_local_descriptor_sees_just_as_far_as_its_reach(n_dims, rng):
    steps = 1 + rng.normal(0, 0.5, (40, n_dims))
    steps[[10, 28]] = steps[[9, 27]]  # so that the piece's end tangents are the whole's
    whole = np.cumsum(steps / np.linalg.norm(steps, axis=1, keepdims=True), axis=0)
    lags, rows = np.array([2, 4, 8]), np.arange(19)
    of_whole = describe_points(whole[None], lags, False, True)[0, 9:28]
    of_piece = describe_points(whole[None, 9:28], lags, False, True)[0]
    room = np.column_stack([rows, rows[::-1]])[:, None]
    within = (feature_reaches(lags, n_dims) <= room).all(axis=-1)
    assert_allclose(of_piece[within], of_whole[within], atol=0.02)
    assert np.abs(of_piece - of_whole)[~within].mean() > 0.05


@pytest.mark.parametrize("share", [0.3, 0.55, 0.9])
@pytest.mark.parametrize("mirror", [False, True])
def test_an_arc_is_laid_where_it_came_from(share, mirror, rng):
    whole = blob(rng)
    piece = arc(whole, 0.8, share)
    query = moved(piece * [1 - 2 * mirror, 1], rng)[::-1]
    found = find_alignment(query, whole, partial=True, mirror=mirror)
    assert_allclose(found.reference_stretch, (0.8, 0.8 + share), atol=0.01)
    assert found.share == pytest.approx(share, abs=0.01)
    assert (found.stretch, found.mirrored) == ((0, 1), mirror)
    assert_allclose(found.transform(query)[::-1], piece, atol=0.02)
    assert found.distance == pairwise_shape_distances([query], [whole], partial=True, mirror=mirror)


def test_the_break_of_a_closed_piece_is_left_out(rng):
    whole = blob(rng)
    piece = snapped(whole, 0.1, 0.7)
    query = moved(np.roll(piece, 150, axis=0), rng)
    found = find_alignment(query, whole, partial=True)
    assert_allclose(found.reference_stretch, (0.1, 0.8), atol=0.03)
    assert found.stretch[0] == pytest.approx(150 / len(piece), abs=0.03)
    assert_allclose(np.roll(found.transform(query), -150, axis=0), piece, atol=0.03)


def test_a_whole_query_matches_all_the_way_round(rng):
    whole = blob(rng)
    query = moved(whole, rng)
    found = find_alignment(query, whole, partial=True)
    assert found.share == 1
    assert_allclose(found.transform(query), whole, atol=1e-5)


@pytest.mark.parametrize("n_dims", [2, 3])
def test_part_of_an_open_curve_is_found_and_placed(n_dims, rng):
    wholes = [fibre(rng, n_dims) for _ in range(12)]
    pieces = [moved(whole[90:240], rng)[::-1] for whole in wholes]
    distances = pairwise_shape_distances(pieces, wholes, closed=False, partial=True)
    assert_array_equal(distances.argmin(axis=1), range(12))
    found = find_alignment(pieces[0], wholes[0], closed=False, partial=True)
    assert_allclose(found.reference_stretch, (0.3, 0.8), atol=0.015)


def test_arcs_and_broken_outlines_in_one_call_find_their_sources(rng):
    wholes = [blob(rng) for _ in range(20)]
    pieces = [
        moved(snapped(whole, rng.random(), 0.75) if odd % 2 else arc(whole, rng.random(), 0.5), rng)
        for odd, whole in enumerate(wholes)
    ]
    distances = pairwise_shape_distances(pieces, wholes, partial=True)
    assert_array_equal(distances.argmin(axis=1), range(20))
    again = [moved(np.roll(piece, 17, axis=0)[::-1], rng) for piece in pieces]
    assert_allclose(
        pairwise_shape_distances(again, wholes, partial=True, n_jobs=2), distances, atol=1e-4
    )


@pytest.mark.parametrize(
    ("option", "change"),
    [
        ({"mirror": False}, np.diag([-1.0, 1.0])),
        ({"normalize_size": False}, 1.5 * np.eye(2)),
        ({"normalize_rotation": False}, special_ortho_group.rvs(2, random_state=0)),
    ],
)
def test_what_counts_for_wholes_counts_for_pieces(option, change, rng):
    whole = blob(rng)
    pair = [arc(whole, 0.2, 0.6), arc(whole, 0.2, 0.6) @ change]
    options = {"partial": True, "mirror": True}
    assert np.ptp(pairwise_shape_distances(pair, [whole], **options)) < 1e-4
    same, changed = pairwise_shape_distances(pair, [whole], **options | option)
    assert changed > same + 0.05


def test_a_directed_piece_must_run_the_same_way(rng):
    whole = fibre(rng, 2)
    pair = [whole[60:240], whole[60:240][::-1]]
    same, back = pairwise_shape_distances(pair, [whole], closed=False, directed=True, partial=True)
    assert back > 2 * same


@pytest.mark.parametrize("options", [{"align": None}, {"n_points": 8}])
def test_options_that_leave_nothing_to_search_are_refused(options, rng):
    with pytest.raises(ValueError, match="partial=True"):
        pairwise_shape_distances([blob(rng)], partial=True, **options)
