"""The library's keywords, as the command line spells them."""

import re

_RENAMED = {
    'on_error="skip"': "--skip-unreadable",
    "closed=False": "--no-closed",
    "closed=True": "--closed",
    "simple=False": "--allow-crossings",
    "normalize_size=False": "--keep-size",
    "normalize_rotation=False": "--keep-rotation",
    r"\b(keep_cut|mirror|directed|partial)=True": r"\1=",
    r"\bn_folds\b": "--folds",
    r"\bn_neighbors\b": "--neighbors",
    r"\bn_(permutations|clusters)\b": r"--\1",
    r"\bn_jobs\b": "--jobs",
    r"\bn_(points|parts|landmarks)(?= (==|must))": r"--n-\1",
    r" with shapes\[rows\]": "",
    "evaluate_regression": "--regression",
    r"shapes\.curves in place of the record": "--split-pictures",
}
_KEYWORD = re.compile(
    r"(?<![\w/.-])(objects|background|keep_cut|mirror|directed|partial|id_columns|label_column"
    r"|coordinate_columns|y_direction|n_landmarks|groups|on)"
    r"""=(\[[^\]]*\]|\([^)]*\)|"[^"]*"|'[^']*'|\w*)"""
)


def in_flags(message: str) -> str:
    """Name the options in a message as the command line spells them."""
    for keyword, flag in _RENAMED.items():
        message = re.sub(keyword, flag, message)
    return _KEYWORD.sub(_as_flag, message)


def _as_flag(match: re.Match[str]) -> str:
    keyword, value = match.groups()
    words = ['""'] if value == "[]" else re.findall(r""""[^"]*"|'[^']*'|[\w.]+""", value)
    bare = (re.sub(r"""^["']([\w.-]+)["']$""", r"\1", word) for word in words)
    return " ".join([f"--{keyword.replace('_', '-')}", *bare])
