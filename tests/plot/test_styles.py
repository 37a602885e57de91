from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from skshape.plot.styles import class_styles, write_apart


def test_no_two_classes_look_alike():
    styles = class_styles(100)
    assert len({style["color"] for style in styles}) == 100
    assert len({style["marker"] for style in styles[:12]}) == 12
    for one, other in combinations(styles, 2):
        if one["marker"] == other["marker"]:
            assert np.linalg.norm(np.subtract(to_rgb(one["color"]), to_rgb(other["color"]))) > 0.15


def test_crowded_names_do_not_overlap(rng):
    ax = Figure(layout="constrained").add_subplot(xlim=(-1, 1), ylim=(-1, 1))
    names = [f"$class {index}" for index in range(50)]
    texts = write_apart(ax, rng.normal(0, 0.05, (50, 2)), names, ["k"] * 50)
    ax.figure.draw_without_rendering()
    assert [text.get_text() for text in texts] == names
    boxes = [text.get_window_extent() for text in texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
