"""Refuse, before any work is done, to write where something would be lost."""

import json
import os
import re
import zipfile
from argparse import Namespace
from pathlib import Path


def check_outputs(args: Namespace) -> list[Path]:
    """Check the files that a command will write, and give them."""
    given = vars(args)
    inputs = [*given.get("shapes", []), *filter(None, map(given.get, ("model", "table")))]
    paths: list[Path] = []
    for name, kind in args.outputs.items():
        if path := given[name]:
            if path.resolve() in map(Path.resolve, paths):
                raise ValueError(f"{path} is given for two outputs. Give each its own name.")
            _check_output(path, kind, inputs, force=args.force)
            paths.append(path)
    return paths


def _check_output(path: Path, kind: str, inputs: list[Path], *, force: bool) -> None:
    folder = path.resolve().parent
    if not folder.is_dir() or (path.exists() and not path.is_file()):
        raise ValueError(f"Cannot write {path}: give a file name in a folder that exists.")
    if not os.access(folder, os.W_OK):
        raise ValueError(f"Cannot write {path}: its folder is read-only. Choose another.")
    if kind == "shapes":
        from skshape.io.formats import find_writer

        find_writer(path)
    if not path.exists():
        return
    # The administrator has access to everything, so the mode is asked too.
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise ValueError(f"{path} is read-only, and will not be overwritten. Choose another name.")
    is_earlier_output = kind == _kind_of(path)
    # Reports and models in a folder of shapes are not read.
    read = (
        file
        for source in inputs
        for file in (source.rglob("*") if source.is_dir() and not is_earlier_output else [source])
    )
    if any(file.exists() and file.samefile(path) for file in read):
        raise ValueError(
            f"{path} is among the inputs, and will not be overwritten. Choose another name."
        )
    if not (force or is_earlier_output):
        what = f" and is not an skshape {kind}," if kind in ("report", "model") else ""
        raise ValueError(
            f"{path} exists,{what} so it will not be overwritten. Name another file for the "
            f"{kind}, or pass --force."
        )


def _kind_of(path: Path) -> str | None:
    """Tell a report or a model by its contents, whatever it is called."""
    with open(path, "rb") as file:
        if re.match("<!doctype html>.* · skshape</title>".encode(), file.read(8192), re.DOTALL):
            return "report"
    try:
        with zipfile.ZipFile(path) as archive:
            is_model = json.loads(archive.read("model.json"))["format"] == "skshape model"
    except (zipfile.BadZipFile, LookupError, TypeError, ValueError):
        return None
    return "model" if is_model else None
