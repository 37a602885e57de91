"""The model file: an uncompressed zip of ``model.json`` and numbered ``.npy`` arrays."""

import json
import os
import zipfile
from typing import Any, BinaryIO

import numpy as np

from skshape.docstrings import parameters_of
from skshape.persistence.encoding import StoredEstimator, decode, encode
from skshape.persistence.restoring import NewerFileError, restore

VERSION = 2
_FORMAT, _MANIFEST = "skshape model", "model.json"
_MAX_MANIFEST_BYTES = 100_000_000


def save(estimator: Any, path: str | os.PathLike[str], *, metadata: Any = None) -> None:
    """Write an estimator to one file, whole or not at all.

    Fitted models hold their training curves as they were sampled, and a retriever its gallery.

    Parameters
    ----------
    estimator : any estimator of skshape
    path : str or path-like
    metadata : dict, optional
        Arrays and plain values to keep with it, for `load_metadata`.

    Examples
    --------
    >>> import tempfile
    >>> from skshape import SE3MarkovModel
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(SE3MarkovModel(n_points=32), f"{folder}/leaf.skshape")
    ...     load(f"{folder}/leaf.skshape")
    SE3MarkovModel(n_points=32)
    """
    from skshape.io import atomic_write  # which `load` need not wait for

    arrays: list[np.ndarray] = []
    manifest = {"format": _FORMAT, "version": VERSION, "estimator": encode(estimator, arrays)}
    stored = decode(manifest["estimator"], arrays)
    if not isinstance(stored, StoredEstimator):
        raise TypeError(
            f"save takes an estimator and then a path; got a {type(estimator).__name__}."
        )
    try:
        restore(stored)
    except ValueError as error:
        raise ValueError(f"The estimator was not saved, as it would not load: {error}") from error
    manifest |= {"metadata": encode(metadata or {}, arrays), "n_arrays": len(arrays)}
    text = json.dumps(manifest)
    if len(text) > _MAX_MANIFEST_BYTES:
        raise ValueError("The labels or metadata are too long for JSON. Give them as NumPy arrays.")
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for index, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{index}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _read(file: BinaryIO) -> tuple[Any, dict[str, Any]]:
    file_size = file.seek(0, os.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        if sum(member.file_size for member in archive.infolist()) > file_size:
            raise ValueError("it expands to more than its own size, but is never compressed")
        if archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES:
            raise ValueError(f"{_MANIFEST} is past the limit of {_MAX_MANIFEST_BYTES:,} bytes")
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] != _FORMAT or manifest["version"] < 1:
            raise ValueError("it is of another format")
        if manifest["version"] > VERSION:
            raise NewerFileError(f"is a model file of version {manifest['version']}")
        names = (f"{index}.npy" for index in range(manifest["n_arrays"]))
        arrays = [
            np.lib.format.read_array(archive.open(name), allow_pickle=False) for name in names
        ]
    stored = decode(manifest["estimator"], arrays)
    metadata = decode(manifest["metadata"], arrays, restore)
    if not isinstance(stored, StoredEstimator) or type(metadata) is not dict:
        raise ValueError("it holds no estimator with its metadata")
    return restore(stored), metadata


def load_with_metadata(path: str | os.PathLike[str]) -> tuple[Any, dict[str, Any]]:
    """Give what `load` and `load_metadata` do, in one pass over the file.

    Parameters
    ----------
    path : str or path-like
        A file that `save` wrote.

    Returns
    -------
    estimator : estimator
    metadata : dict
    """
    with open(path, "rb") as file:
        try:
            return _read(file)
        except NewerFileError as error:
            raise ValueError(
                f"{path} {error}, which is newer than this skshape reads. Upgrade skshape."
            ) from None
        except Exception as error:  # zip, JSON and NumPy each have many ways to refuse
            raise ValueError(
                f"{path} is not an skshape model file, or is truncated or damaged: {error}"
            ) from error


def load(path: str | os.PathLike[str]) -> Any:
    """Read an estimator that `save` wrote. No pickle is involved.

    The shape, type and finiteness of every fitted value is checked. A predictor from an older
    release may be fitted again from the curves in its file, which takes as long as a fit.

    Parameters
    ----------
    path : str or path-like

    Returns
    -------
    estimator

    Raises
    ------
    ValueError
        If the file is damaged, is not a model file, or comes from a newer skshape.

    See Also
    --------
    save : Writes the file, and has an example.
    """
    return load_with_metadata(path)[0]


@parameters_of(load_with_metadata)
def load_metadata(path: str | os.PathLike[str]) -> dict[str, Any]:
    """Read the ``metadata`` that was saved with an estimator.

    Parameters
    ----------
    path

    Returns
    -------
    dict
        Empty if none was saved.
    """
    return load_with_metadata(path)[1]
