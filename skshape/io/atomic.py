"""Write a file completely or not at all."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of ``path`` only when the block succeeds.

    After an error or Ctrl-C the folder is as it was. A new file gets the usual permissions,
    a replaced one keeps its own, and a symbolic link is written through. A read-only file is
    never replaced.

    Parameters
    ----------
    path : str or path-like
        The file to write. Its folder must exist.

    Returns
    -------
    context manager
        It gives the open file.

    Raises
    ------
    PermissionError
        If the file exists and is read-only.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "note.txt")
    ...     with atomic_write(path) as file:
    ...         _ = file.write(b"whole")
    ...     path.read_text()
    'whole'
    """
    target = Path(os.path.realpath(path))
    if target.exists() and not target.is_file():
        raise OSError(f"Cannot write {path}: it is a folder or a device. Give a file name.")
    # Renaming asks only the folder's permission, and the administrator has access to every file.
    if target.exists() and not (target.stat().st_mode & _WRITE_BITS and os.access(target, os.W_OK)):
        raise PermissionError(
            errno.EACCES, "It is read-only, and is not replaced. Choose another name", str(path)
        )
    draft = target.with_name(f".skshape-{uuid.uuid4().hex}.tmp")
    try:
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        os.replace(draft, target)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = os.fspath(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()
