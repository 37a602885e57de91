"""Tractography's .trk and .tck files, decoded by nibabel."""

from pathlib import Path

from skshape.io.contents import Contents, ReadObject
from skshape.io.extras import import_extra
from skshape.io.limits import MAX_FILE_VERTICES, check_limit
from skshape.io.options import ReadOptions

_BYTES_PER_VERTEX = 12


def read_streamlines(path: Path, options: ReadOptions) -> Contents:
    """Read one open curve per streamline, in RAS+ millimetres."""
    streamlines = import_extra("nibabel.streamlines", "fibres")
    check_limit(path.stat().st_size // _BYTES_PER_VERTEX, MAX_FILE_VERTICES, "vertices")
    header = streamlines.load(str(path), lazy_load=True).header
    n_promised = int(header.get("nb_streamlines") or header.get("count") or 0)
    tractogram = streamlines.load(str(path)).tractogram
    lines = tractogram.streamlines
    if len(lines) < n_promised:
        raise ValueError(f"it is cut short: it has {len(lines):,} of {n_promised:,} streamlines.")
    objects = [ReadObject(line, False, str(number)) for number, line in enumerate(lines, 1)]
    for name, values in tractogram.data_per_streamline.items():
        for found, value in zip(objects, values.tolist(), strict=True):
            found.properties |= {name: value[0]} if len(value) == 1 else {}
    return Contents(objects)
