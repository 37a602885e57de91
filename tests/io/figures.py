"""Small shapes, and the measures that the reading tests share."""

import numpy as np
from PIL import Image

from skshape.curves import signed_area

# A letter F as it is drawn on a screen, with y down.
F_CORNERS = np.column_stack(
    [(10, 50, 50, 20, 20, 40, 40, 20, 20, 10), (10, 10, 20, 20, 30, 30, 40, 40, 70, 70)]
)


def letter_f():
    mask = np.zeros((80, 60), bool)
    mask[10:70, 10:20] = mask[10:20, 10:50] = mask[30:40, 10:40] = True
    return mask


def distances(shape=(100, 100), centre=(50, 50)):
    rows, columns = np.indices(shape)
    return np.hypot(rows - centre[0], columns - centre[1])


def area(curve):
    return abs(float(signed_area(curve)))


def areas(shapes):
    return [area(curve) for curve in shapes.curves]


def save_image(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    image.save(path, **options)
    return path


def save_text(path, text, encoding="utf-8"):
    path.write_bytes(text.encode(encoding))
    return path


def as_bytes(mask):
    return mask.astype(np.uint8) * 255
