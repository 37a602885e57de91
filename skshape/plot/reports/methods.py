"""The method, in words that can go into a paper."""

from typing import Any

import numpy as np

from skshape.evaluation import Evaluation, RegressionEvaluation


def describe_comparison(options: dict[str, Any]) -> str:
    """Say how curves were compared, given the estimators' shared parameters."""
    ignored = {
        "position": True,
        "size": options["normalize_size"],
        "rotation": options["normalize_rotation"],
        "reflection": options["mirror"],
        "starting point": options["closed"] and options["align"],
        "direction": not options["closed"] and not options["directed"],
    }
    words = [word for word, is_ignored in ignored.items() if is_ignored]
    listed = " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    return f"sampled at {options['n_points']} points and compared regardless of {listed}"


def describe_validation(
    evaluation: Evaluation | RegressionEvaluation,
    options: dict[str, Any],
    model: str,
    interval: str,
) -> str:
    """Say how an evaluation was made."""
    settings, errors, _ = evaluation.tuning
    tuned = ""
    if not np.isnan(errors).all():
        tried = (
            f"{name} ({', '.join(map(str, values))})"
            for name in ("n_points", "mirror")
            if len(values := sorted({setting[name] for setting in settings})) > 1
        )
        tuned = (
            f"That is the best setting overall; each fold used the {' and '.join(tried)} that did "
            "best within the other folds. "
        )
    grouped = ". No curves shared a group, a picture or their shape"
    if (n_groups := evaluation.groups.max() + 1) < len(evaluation.groups):
        grouped = f" over {n_groups:,} groups, which kept together {evaluation.kept_together}"
    return (
        f"{len(evaluation.labels):,} {'outlines' if options['closed'] else 'open curves'} were "
        f"{describe_comparison(options)}. {tuned}Each was predicted by {model}, in stratified "
        f"{len(evaluation.tunings)}-fold cross-validation{grouped}. "
        f"The 95% interval is {interval}. "
        "The baseline is a support vector machine with a Gaussian kernel on standardised "
        "measurements and Fourier magnitudes, on the same folds."
    )
