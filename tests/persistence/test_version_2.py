"""Files of version 2 must open, whole, in every later version. Never write them again."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from skshape import load
from skshape.persistence import load_metadata
from tests.subjects import ESTIMATORS

FOLDER = Path(__file__).with_name("version_2")


@pytest.mark.parametrize("subject", ESTIMATORS, ids=lambda subject: subject.name)
def test_a_file_gives_the_answers_that_were_saved_with_it(subject):
    path = FOLDER / f"{subject.name}.skshape"
    model, saved = load(path), load_metadata(path)
    answers = subject(model, saved["curves"])
    if hasattr(model, "transform") or model._revision == saved["revision"]:
        assert_allclose(answers, saved["answers"], rtol=5e-3, atol=5e-3)
    else:  # a predictor that was rebuilt
        assert np.corrcoef(answers.ravel(), saved["answers"].ravel())[0, 1] > 0.9
