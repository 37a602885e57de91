"""Tell the JSON formats apart."""

import json
from pathlib import Path

from skshape.io.contents import Contents, NotShapesError
from skshape.io.formats.coco import is_coco, read_coco
from skshape.io.formats.geojson import is_geojson, read_geojson
from skshape.io.formats.labelme import is_labelme, read_labelme
from skshape.io.formats.via import is_via, read_via
from skshape.io.options import ReadOptions
from skshape.io.text import read_text

_FORMATS = (
    ("GeoJSON", is_geojson, read_geojson),
    ("COCO", is_coco, read_coco),
    ("labelme", is_labelme, read_labelme),
    ("VIA", is_via, read_via),
)


def read_json(path: Path, options: ReadOptions) -> Contents:
    """Read GeoJSON, COCO, labelme or VIA, whichever the file holds."""
    try:
        document = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not valid JSON: {error}.") from error
    except RecursionError:
        raise ValueError("its nesting is past the limit of Python's JSON parser.") from None
    for name, matches, read in _FORMATS:
        if matches(document):
            try:
                contents = read(document, options)
            except KeyError as error:
                raise ValueError(f"it looks like {name}, but an entry lacks {error}.") from error
            for found in contents.objects:  # QuPath's file stands for the picture, which it omits
                if "objectType" in found.properties and found.name is None:
                    found.picture = found.picture or path.name
            return contents
    raise NotShapesError("it is JSON, but not COCO, labelme, VIA or GeoJSON.")
