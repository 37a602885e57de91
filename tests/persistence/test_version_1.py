"""Files of version 1 must open, whole, in every later version. Never write them again."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from skshape import ProcrustesTransformer, load
from skshape.persistence import load_metadata
from skshape.persistence.version_1 import MIGRATIONS
from tests.subjects import ESTIMATORS as SUBJECTS

FILES = sorted(Path(__file__).with_name("version_1").glob("*.skshape"))


def test_every_estimator_has_a_file():
    assert {type(load(path)).__name__ for path in FILES} == set(MIGRATIONS)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_a_file_gives_the_answers_that_were_saved_with_it(path):
    model, saved = load(path), load_metadata(path)
    [subject] = (subject for subject in SUBJECTS if subject.name == saved["subject"])
    answers = subject(model, saved["curves"])
    if subject.name == "classifier":
        assert_allclose(np.exp(answers), np.exp(saved["answers"]), atol=0.005)
        assert np.isfinite(model.novelty(saved["curves"])).all()
    elif subject.name == "retriever":  # which keeps only each shape's likeliest class
        assert_allclose(answers, saved["answers"], rtol=0.15)
        assert_allclose(answers.min(axis=1), saved["answers"].min(axis=1), rtol=1e-3)
    elif subject.name == "diffusion":  # whose graph is built again
        nearest_two = (np.sort(each.argsort()[:, :2]) for each in (answers, saved["answers"]))
        assert_allclose(*nearest_two)
    else:
        assert_allclose(answers, saved["answers"], rtol=2e-3, atol=2e-3)
    if "mean_shape" in saved:
        if hasattr(model, "transform"):
            assert_allclose(model.mean_shape_, saved["mean_shape"], atol=1e-4)
        else:  # a model finds its mean afresh from its curves
            pair = ProcrustesTransformer().fit_transform([model.mean_shape_, saved["mean_shape"]])
            assert np.linalg.norm(pair[0] - pair[1]) < 0.15
    if hasattr(model, "sample"):
        assert np.isfinite(model.sample(2)).all()
    if "labels" in saved:
        assert list(model.models_) == saved["labels"]
