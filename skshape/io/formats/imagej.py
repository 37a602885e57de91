"""ImageJ's .roi files and RoiSet.zip, decoded and encoded by roifile."""

import io
import json
import math
import re
import struct
import zipfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from skshape.arrays import FloatArray
from skshape.curves import as_path
from skshape.io.annotations import in_picture_axes, own_properties, scalars, settle_labels
from skshape.io.closure import edge_lengths
from skshape.io.contents import Contents, NotShapesError, ReadObject
from skshape.io.extras import import_extra
from skshape.io.formats import IMAGE_SUFFIXES
from skshape.io.limits import MAX_PIECES, MAX_UNZIPPED_BYTES, check_limit
from skshape.io.options import ReadOptions, WriteOptions
from skshape.io.pieces import longest_line, outer_boundary
from skshape.io.primitives import POINTS_PER_BEZIER, bezier, flip_y, rounded_box
from skshape.io.sources import is_clutter

_LINES = ("LINE", "FREELINE", "POLYLINE", "ANGLE")
_NOT_CURVES = {"POINT": "point ROIs", "TEXT": "text ROIs", "IMAGE": "image ROIs"}
_POSITIONS = {
    "position": "page",
    "c_position": "channel",
    "z_position": "slice",
    "t_position": "frame",
}
_OWN_KEY = "skshape"
_POINTS_PER_SEGMENT = {0: 1, 1: 1, 2: 2, 3: 3, 4: 0}  # move, line, quadratic, cubic, close


def read_rois(path: Path, options: ReadOptions) -> Contents:
    """Read one curve per region of interest."""
    roifile = import_extra("roifile", "imagej")
    contents = Contents()
    for name, data in _members(path, contents.left_out):
        try:
            roi = roifile.ImagejRoi.frombytes(data)
        except (TypeError, ValueError, struct.error) as error:
            raise ValueError(f"{name} is not an ImageJ ROI, or is cut short ({error}).") from error
        if reason := _NOT_CURVES.get(roi.roitype.name) or _NOT_CURVES.get(roi.subtype.name):
            contents.left_out[reason] += 1
            continue
        if found := _read_roi(roi, contents.left_out):
            found.id = PurePosixPath(name).stem
            if path.suffix.lower() == ".zip" and found.name is None:
                found.picture = found.picture or path.name  # a set stands for its picture
            contents.objects.append(found)
    settle_labels(contents.objects, options, ())
    stems = {path.stem, re.sub(r"(?i)[\s_.-]*roi(s|set)?$", "", path.stem)}
    contents.pictures = {stem + suffix for stem in stems for suffix in IMAGE_SUFFIXES}
    contents.pictures |= {stem for stem in stems if stem.lower().endswith(IMAGE_SUFFIXES)}
    return contents


def _members(path: Path, left_out: Counter[str]) -> Iterator[tuple[str, bytes]]:
    check_limit(path.stat().st_size, MAX_UNZIPPED_BYTES, "bytes")
    if path.suffix.lower() == ".roi":
        yield path.name, path.read_bytes()
        return
    with zipfile.ZipFile(path) as archive:
        files = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not is_clutter(PurePosixPath(member.filename).name)
        ]
        rois = [member for member in files if member.filename.lower().endswith(".roi")]
        if not rois:
            raise NotShapesError("it holds no ImageJ .roi files. Unzip it and read the folder.")
        check_limit(len(rois), MAX_PIECES, "ROIs")
        check_limit(sum(roi.file_size for roi in rois), MAX_UNZIPPED_BYTES, "bytes when unzipped")
        left_out["files of other formats"] += len(files) - len(rois)
        for member in rois:
            with archive.open(member) as file:
                yield member.filename, file.read(member.file_size)


def _read_roi(roi: Any, left_out: Counter[str]) -> ReadObject | None:
    is_line = roi.roitype.name in _LINES
    rings = [_vertices(roi)] if roi.multi_coordinates is None else _rings(roi.multi_coordinates)
    found = (longest_line if is_line else outer_boundary)([*map(flip_y, rings)], left_out)
    if found is None:
        return None
    group = getattr(roi, "group", 0)
    row = {column: getattr(roi, field) for field, column in _POSITIONS.items()}
    row = {key: value for key, value in {**row, "group": group}.items() if value}
    row.update(line.partition(": ")[::2] for line in roi.props.splitlines())
    found.label = f"group {group}" if group else None
    if own := row.pop(_OWN_KEY, None):
        row = json.loads(unquote(own)) | row
        found.closed, found.label = not is_line, row.pop("label", found.label)
        found.name = (roi.name or None) if row.pop("is_named") else None
    elif roi.name:
        row["roi_name"] = roi.name
    found.take_row(row)
    return found


def _vertices(roi: Any) -> FloatArray:
    kind = roi.roitype.name
    if kind in ("RECT", "OVAL"):
        box = roi.left, roi.top, roi.right, roi.bottom
        if roi.subpixelrect:
            box = roi.xd, roi.yd, roi.xd + roi.widthd, roi.yd + roi.heightd
        return rounded_box(*box, math.inf if kind == "OVAL" else roi.rounded_rect_arc_size / 2)
    vertices = np.asarray(roi.coordinates(), dtype=np.float64)
    if roi.options & type(roi.options).SPLINE_FIT and len(vertices) > 2:
        return _spline(vertices, closed=kind not in _LINES)
    return vertices


def _rings(path: FloatArray) -> list[FloatArray]:
    """Follow a composite's Java path, whose curved segments roifile leaves to its caller."""
    rings: list[list[FloatArray]] = []
    position = 0
    while position < len(path):
        segment = path[position]
        if segment not in _POINTS_PER_SEGMENT or (segment and not rings):
            raise ValueError("the path of a composite ROI is damaged.")
        end = position + 1 + 2 * _POINTS_PER_SEGMENT[segment]
        points = path[position + 1 : end].astype(np.float64).reshape(-1, 2)
        if segment == 0:
            rings.append([points])
        elif len(points):
            rings[-1].append(points if segment == 1 else bezier([rings[-1][-1][-1], *points]))
        position = end
    return [np.concatenate(ring) for ring in rings]


def _spline(knots: FloatArray, *, closed: bool) -> FloatArray:
    """Draw the smooth curve of ImageJ's Fit Spline, of which the file keeps only the knots."""
    from scipy.interpolate import CubicSpline

    if closed:
        knots = as_path(knots, True)
    times = np.concatenate([[0], np.cumsum(np.sqrt(edge_lengths(knots).clip(1e-6)))])
    spline = CubicSpline(times, knots, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, times[-1], POINTS_PER_BEZIER * len(knots), endpoint=not closed))


def format_roi(objects: list[ReadObject], options: WriteOptions) -> Iterator[bytes]:
    """Write one curve as a .roi file."""
    if len(objects) > 1:
        raise ValueError(f"A .roi file holds one curve, not {len(objects)}. Write a .zip.")
    yield _encode(objects[0], in_picture_axes(objects, "ImageJ")[0])


def format_roi_set(objects: list[ReadObject], options: WriteOptions) -> Iterator[bytes]:
    """Write a set for the ROI Manager, which lists each ROI under the name of its file."""
    buffer, taken = io.BytesIO(), set()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for found, curve in zip(objects, in_picture_axes(objects, "ImageJ"), strict=True):
            stem = re.sub(r"[^\w .()+-]", "-", found.name or found.id).lstrip(". ")[:150]
            while not stem or stem.casefold() in taken or is_clutter(f"{stem}.roi"):
                stem = f"{found.id}-{stem}"
            taken.add(stem.casefold())
            entry = zipfile.ZipInfo(f"{stem}.roi")  # undated, so the same curves give the same file
            archive.writestr(entry, _encode(found, curve), zipfile.ZIP_DEFLATED)
    yield buffer.getvalue()


def _encode(found: ReadObject, curve: FloatArray) -> bytes:
    roifile = import_extra("roifile", "imagej")
    row = own_properties(found) | scalars({"label": found.label})
    roi = roifile.ImagejRoi.frompoints(curve, name=found.name or found.id)
    roi.roitype = roifile.ROI_TYPE.POLYGON if found.closed else roifile.ROI_TYPE.POLYLINE
    roi.version, roi.options = 228, roifile.ROI_OPTIONS.SUB_PIXEL_RESOLUTION
    for field, column in _POSITIONS.items():
        if isinstance(place := row.get(column), int | float) and 0 < place < 2**31:
            setattr(roi, field, int(place))
    if group := re.fullmatch(r"group (\d\d?)", found.label or ""):
        roi.group = int(group[1])
    # ImageJ drops the backslashes of a property when it saves the ROI again.
    own = quote(json.dumps(row | {"is_named": found.name is not None}), safe=' :,{}"')
    roi.props = f"{_OWN_KEY}: {own}\n"
    return roi.tobytes()
