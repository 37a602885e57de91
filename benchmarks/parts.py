"""Parts, their dictionary and the grammar: ``python -m benchmarks.parts [section ...]``."""

from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import adjusted_rand_score, confusion_matrix

from benchmarks.data import OUTPUT, load, scramble, split, take
from benchmarks.measure import best_time, print_table, run_sections
from benchmarks.peers import fourier_classifier
from skshape.alignment import pairwise_shape_distances
from skshape.curves import as_path, is_simple, resample, sample_curves
from skshape.datasets.bodies import (
    PLANTED_TRANSITIONS,
    make_bodies,
    make_grammar_bodies,
    make_stars,
)
from skshape.parts import PartDictionary, ShapeGrammar, find_parts
from skshape.shapelets import find_shapelets

N_TRAIN = {"mpeg7": 10, "swedish_leaves": 25}


def overlaps(spans, others):
    """Give the arc's intersection over union, for each pair of spans."""
    grid = (np.arange(2000) + 0.5) / 2000
    one, other = ((grid - s[:, :1]) % 1 < (s[:, 1:] - s[:, :1]) % 1 for s in (spans, others))
    return (one[:, None] & other).sum(axis=-1) / (one[:, None] | other).sum(axis=-1)


def spans_of(tree):
    return np.reshape([part.span for part in tree.parts], (-1, 2))


def tips_of(tree):
    return np.reshape([part.tip for part in tree.parts], (-1, 2))


def match_limbs(trees, true_spans):
    """Give the share of shapes whose parts pair off with their limbs, and the mean overlap."""
    best = [
        overlaps(spans, spans_of(tree)).max(axis=1, initial=0)
        for tree, spans in zip(trees, true_spans, strict=True)
    ]
    exact = [len(t) == len(b) and b.min() > 0.5 for t, b in zip(trees, best, strict=True)]
    return float(np.mean(exact)), float(np.concatenate(best).mean())


def match_types(model, bodies, transitions):
    """Give the adjusted Rand index of the parsed types, and the largest error in a transition."""
    truth, found = [], []
    for tree, spans, types in zip(
        model.parse(bodies.curves), bodies.spans, bodies.types, strict=True
    ):
        truth.extend(types[overlaps(spans_of(tree), spans).argmax(axis=1)])
        found.extend(tree.types)
    order = linear_sum_assignment(-confusion_matrix(truth, found))[1]
    error = np.abs(model.transitions_[np.ix_(order, order)] - transitions).max()
    return adjusted_rand_score(truth, found), float(error)


def tip_f1(tips, others):
    """Pair off tips that lie within 0.15 RMS radii."""
    hits = 0
    for one, other in zip(tips, others, strict=True):
        near = np.linalg.norm(one[:, None] - other, axis=-1) < 0.15
        hits += near[linear_sum_assignment(~near)].sum()
    return 2 * hits / sum(map(len, [*tips, *others]))


def stability(name, rng):
    curves = load(name)[0]
    sizes = sample_curves(curves, 256, closed=True).sizes
    curves = [curve / size for curve, size in zip(curves, sizes, strict=True)]
    tips, posed = [tips_of(find_parts(curve)) for curve in curves], []
    for curve in curves:
        motion, shift = np.linalg.qr(rng.normal(size=(2, 2)))[0], rng.normal(0, 100, 2)
        motion *= np.exp(rng.uniform(-3, 3)) * np.array([1, np.linalg.det(motion)])
        moved = np.roll(curve, rng.integers(len(curve)), axis=0)[:: rng.choice([-1, 1])]
        posed.append((tips_of(find_parts(moved @ motion + shift)) - shift) @ np.linalg.inv(motion))
    noisy = [resample(curve, 256, closed=True) + rng.normal(0, 0.01, (256, 2)) for curve in curves]
    noisy = [tips_of(find_parts(curve)) for curve in noisy]
    return name, tip_f1(tips, posed), tip_f1(tips, noisy), np.mean([not len(t) for t in tips])


def finding():
    rows, rng = [], np.random.default_rng(0)
    for name, bodies in [
        ("600 bodies, 2 to 7 limbs", make_bodies(600, random_state=1)),
        ("300 stars, 4 to 12 arms", make_stars(300, random_state=1)),
    ]:
        rows.append((name, *match_limbs([find_parts(c) for c in bodies.curves], bodies.spans)))
    print_table("Known limbs", ["Shapes", "Exactly right", "Arc overlap"], rows)
    curves, labels = load("mpeg7")
    horses = scramble(take(curves, np.flatnonzero(labels == "horse")))
    print(f"\nHorses with six parts: {sum(len(find_parts(horse)) == 6 for horse in horses)} of 20")
    header = ["Data", "F1, pose and start", "F1, 1% noise", "No parts"]
    print_table("Stability of the tips", header, (stability(name, rng) for name in N_TRAIN))
    angles, counts = np.linspace(0, 2 * np.pi, 600, endpoint=False), np.arange(8, 21)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    scallops = [circle * (1 + 0.06 * np.cos(count * angles))[:, None] for count in counts]
    rows = [
        (level, np.mean([len(find_parts(c, prominence=level)) for c in scallops] == counts))
        for level in (0.2, 0.05)
    ]
    print_table("Discs with 8 to 20 lobes, 0.12 radii deep", ["prominence", "Counted right"], rows)


def planted():
    rows = []
    for shuffle, seed in product((False, True), (10, 11, 12)):
        train = make_grammar_bodies(200, shuffle=shuffle, random_state=seed)
        test = make_grammar_bodies(200, shuffle=shuffle, random_state=seed + 100)
        curves, truth = scramble(train.curves), 0.25 if shuffle else PLANTED_TRANSITIONS
        dictionary = PartDictionary(n_part_types=4).fit(curves)
        whole, unchained = (
            ShapeGrammar(n_part_types=4, chain=on).fit(curves) for on in (True, False)
        )
        gain = (whole.score(test.curves) - unchained.score(test.curves)) * len(test.curves)
        scores = *match_types(dictionary, test, truth), *match_types(whole, test, truth)
        rows.append(
            ("shuffled" if shuffle else "planted", seed, *scores, gain / sum(map(len, test.types)))
        )
    header = ["Types", "Seed", "Dictionary: ARI", "transition error", "Grammar: ARI"]
    print_table("A planted grammar", [*header, "transition error", "Chain gain, nats a part"], rows)


def outer_halves(spans):
    """Shrink spans to their middle halves: a cut that evolution does not make."""
    return spans + np.diff(spans) * [0.25, -0.25]


def supervised():
    train, test = (make_bodies(40, n_limbs=4, random_state=seed) for seed in (1, 2))
    rows = []
    for n_given in (0, 1, 4):
        spans = [
            outer_halves(s) if index < n_given else None for index, s in enumerate(train.spans)
        ]
        trees = ShapeGrammar().fit(train.curves, spans=spans).parse(test.curves)
        rows.append((n_given, match_limbs(trees, list(map(outer_halves, test.spans)))[1]))
    print_table("The outer half of each limb", ["Shapes given, of 40", "Held-out overlap"], rows)


@cache
def classes(name):
    """Give the training curves and the held-out curves of each class."""
    curves, labels = load(name)
    curves = scramble(curves)
    return [
        [take(curves, rows[labels[rows] == label]) for label in np.unique(labels)]
        for rows in split(labels, N_TRAIN[name], seed=0)
    ]


def pooled(groups):
    labels = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    return [curve for group in groups for curve in group], labels


@cache
def grammars(name, tree=True, chain=True):
    return [ShapeGrammar(tree=tree, chain=chain).fit(curves) for curves in classes(name)[0]]


def judge_samples(name):
    train, test = classes(name)
    drawn = [grammar.sample(30) for grammar in grammars(name)]
    judge = fourier_classifier().fit(*pooled(test))
    fake, real = judge.score(*pooled(drawn)), judge.score(*pooled(train))
    crossing = np.mean([not is_simple(curve, closed=True) for curve in pooled(drawn)[0]])
    novelty = [
        pairwise_shape_distances(new, seen).min(axis=1)
        / pairwise_shape_distances(unseen, seen).min(axis=1).mean()
        for new, seen, unseen in zip(drawn, train, test, strict=True)
    ]
    return (
        name,
        crossing,
        fake,
        real,
        fake / real,
        float(np.median(novelty)),
        float(np.min(novelty)),
    )


def samples():
    header = ["Data", "Crossing", "Recognised", "Real shapes", "Ratio", "Novelty", "Least novelty"]
    print_table("Samples, 30 a class", header, map(judge_samples, N_TRAIN))


def ablation():
    rows = []
    for name in N_TRAIN:
        scores = {
            links: np.array(
                [g.score(c) for g, c in zip(grammars(name, *links), classes(name)[1], strict=True)]
            )
            for links in product((False, True), repeat=2)
        }
        for label, links, fewer in [
            ("tree over neither", (True, False), (False, False)),
            ("chain over neither", (False, True), (False, False)),
            ("both over tree", (True, True), (True, False)),
        ]:
            gains = scores[links] - scores[fewer]
            tally = f"{(gains > 0.05).sum()} / {(gains < -0.05).sum()} / {len(gains)}"
            rows.append((name, label, scores[links].mean(), gains.mean(), tally))
    header = [
        "Data",
        "Model",
        "Log-likelihood",
        "Gain, nats a shape",
        "Classes better / worse / all",
    ]
    print_table("Held-out likelihood", header, rows)


def recognise(name):
    test = pooled(classes(name)[1])
    scores = np.array([grammar.score_samples(test[0]) for grammar in grammars(name)])
    return name, np.mean(scores.argmax(axis=0) == test[1])


def recognition():
    header = ["Data", "One grammar a class"]
    print_table("Held-out accuracy", header, map(recognise, N_TRAIN))


def draw_curve(ax, curve, color="k", width=0.8):
    ax.plot(*as_path(curve, True).T, color=color, linewidth=width)
    ax.set_aspect("equal", "datalim")
    ax.set_axis_off()


def draw_script(ax, script, colors, largest):
    ax.scatter(
        script.positions, script.widths, 4 + 200 * np.sqrt(script.energies / largest), colors
    )
    ax.set(xlim=(0, 1), ylim=(0.003, 0.4), yscale="log", xlabel="position")


def draw_parts(ax, tree):
    draw_curve(ax, tree.curve, "0.6")
    for index, part in enumerate(tree.parts):
        ax.fill(*part.to_curve().T, color=f"C{index}", alpha=0.25, linewidth=0)
        ax.plot(*part.script.to_curve(600).T, color=f"C{index}")


def figures():
    from matplotlib.figure import Figure

    drawn = {}

    def panels(number, n_rows, n_columns):
        drawn[number] = Figure((2.6 * n_columns, 2.6 * n_rows), layout="constrained")
        return drawn[number].subplots(n_rows, n_columns)

    curves, labels = load("mpeg7")
    first = dict(zip(labels[::-1], curves[::-1], strict=True))
    bat, axes = first["bat"], panels(2, 2, 6)
    draw_curve(axes[0, 0], bat)
    axes[1, 0].set_axis_off()
    for (above, below), count in zip(axes.T[1:], (1, 2, 3, 10, 20), strict=True):
        script = find_shapelets(bat, count)
        draw_curve(above, script.to_curve(600))
        draw_script(below, script, "k", script.energies.max())
        above.set_title(f"K = {count}")
    for (left, right), name in zip(panels(3, 2, 2), ("bat", "fish"), strict=True):
        tree = find_parts(first[name])
        draw_parts(left, tree)
        colors = [f"C{owner}" if owner >= 0 else "0.7" for owner in tree.owners]
        draw_script(right, tree.script, colors, tree.script.energies.max())
    for ax, snapshot in zip(panels(4, 1, 3), find_parts(bat).snapshots, strict=True):
        draw_curve(ax, bat, "0.8")
        draw_curve(ax, snapshot)
    arm = np.array([1 - 1j, 3.5 - 1j, 3.5 + 1j])
    cross = np.concatenate([arm * 1j**turn for turn in range(4)])
    tree, axes = find_parts(np.column_stack([cross.real, cross.imag])), panels(5, 2, 4)
    chosen = [
        *(tree.levels <= level for level in range(3)),
        (tree.owners == 0) | (tree.levels == 0),
    ]
    titles = ["Level 0", "Level 1", "Level 2", "One subtree"]
    for (above, below), rows, title in zip(axes.T, chosen, titles, strict=True):
        draw_curve(above, tree.curve, "0.8")
        draw_curve(above, tree.script[rows].to_curve(600))
        colors = np.array(["C3", "C2", "C0"])[tree.levels[rows]]
        draw_script(below, tree.script[rows], colors, tree.script.energies.max())
        above.set_title(title)
    names = ["bird", "butterfly", "camel", "deer", "dog", "elephant", "horse", "ray", "turtle"]
    for ax, name in zip(panels(7, 3, 3).flat, names, strict=True):
        draw_parts(ax, find_parts(first[name]))
    for row, label in zip(panels(8, 2, 6), (1, 9), strict=True):
        leaves = classes("swedish_leaves")[0][label]
        grammar = ShapeGrammar().fit(leaves)
        for ax, tree in zip(row[:3], grammar.parse(leaves[:3]), strict=True):
            draw_parts(ax, tree)
            ax.set_title("observed")
        for ax, curve in zip(row[3:], grammar.sample(3), strict=True):
            draw_curve(ax, curve)
            ax.set_title("synthesised")
    OUTPUT.mkdir(exist_ok=True)
    for number, figure in drawn.items():
        figure.savefig(OUTPUT / f"parts_figure_{number}.png")
    print(f"\nWrote {len(drawn)} figures to {OUTPUT}")


def speed():
    rows = []
    for name in N_TRAIN:
        curves, train = load(name)[0][::7], classes(name)[0]
        parts = best_time(lambda curves=curves: [find_parts(c) for c in curves])
        trees = best_time(lambda curves=curves: [find_parts(c).script for c in curves])
        fits = [best_time(lambda group=group: ShapeGrammar().fit(group), 1) for group in train]
        grammar = grammars(name)[0]
        scoring = best_time(lambda grammar=grammar, curves=curves: grammar.score_samples(curves))
        drawing = best_time(lambda grammar=grammar, curves=curves: grammar.sample(len(curves)))
        each = [1000 * time / len(curves) for time in (parts, trees, scoring, drawing)]
        rows.append((name, *each, float(np.median(fits)), max(fits)))
    header = ["Data", "Parts, ms", "With the tree, ms", "Score, ms", "Sample, ms"]
    print_table("One thread", [*header, "Fit a class, s", "The slowest class, s"], rows)


if __name__ == "__main__":
    run_sections(finding, planted, supervised, samples, ablation, recognition, figures, speed)
