"""Keep an estimator's training curves, and model each class when that is first asked for."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.comparison import Comparison
from skshape.alignment.correspondence import OrientedCurves
from skshape.arrays import IntArray
from skshape.base import AligningEstimator
from skshape.curves import Samples
from skshape.markov.model import SE3MarkovModel
from skshape.threads import run_each


def _of_a_model(parameters: dict[str, Any]) -> dict[str, Any]:
    names = SE3MarkovModel().get_params().keys() - {"n_jobs"}
    return {name: value for name, value in parameters.items() if name in names}


def _fit_class(
    members: OrientedCurves, comparison: Comparison, own: dict[str, Any]
) -> SE3MarkovModel:
    return SE3MarkovModel(**own)._fit_readings(members, comparison)


def fit_class_models(
    readings: OrientedCurves,
    labels: IntArray,
    comparison: Comparison,
    parameters: dict[str, Any],
    n_jobs: int | None,
) -> list[SE3MarkovModel]:
    """Fit a model to each class 0, 1, ..., with those of ``parameters`` that a model takes."""
    members = (readings.take(labels == index) for index in range(labels.max() + 1))
    own = _of_a_model(parameters) | {"n_jobs": n_jobs}
    return run_each(_fit_class, members, comparison, own, n_jobs=n_jobs)


class ClassModelsEstimator(AligningEstimator):
    """An estimator with an `SE3MarkovModel` for each of its classes, in ``models_``."""

    samples_: Annotated[Samples, "n_curves = n_training"]
    sample_classes_: Annotated[IntArray, "n_training", "non-negative"]  # all 0 if there are none
    classes_: Annotated[np.ndarray, "n_classes"]
    fit_parameters_: dict[str, Any]
    # Only where the fit needed them, or they came with a model file.
    fitted_models_: Annotated[list[SE3MarkovModel], "n_classes"] | None

    _durable: tuple[str, ...] = (
        *("comparison_", "n_dims_", "fit_parameters_"),
        *("samples_", "sample_classes_", "classes_"),
    )

    def _fit_parameters(self) -> dict[str, Any]:
        """Give the parameters as they are now, and check those that ``models_`` will use."""
        parameters = self.get_params()
        own = _of_a_model(parameters)
        SE3MarkovModel(**own)._check_chains(parameters["n_points"])
        return own | {"random_state": parameters["random_state"]}

    def _check_fit_parameters(self) -> None:
        """Refuse a damaged model file now, and not when ``models_`` is first used."""
        check_random_state(self.fit_parameters_["random_state"])
        model = SE3MarkovModel(**_of_a_model(self.fit_parameters_))
        model._check_chains(model._comparison().n_points)

    def _keep_classes(
        self,
        samples: Samples,
        labels: IntArray,
        classes: np.ndarray,
        parameters: dict[str, Any],
        models: list[SE3MarkovModel] | None = None,
    ) -> None:
        self.samples_, self.sample_classes_, self.classes_ = samples, labels, classes
        self.fit_parameters_, self.fitted_models_ = parameters, models
        self.__dict__.pop("_models", None)

    @cached_property
    def _models(self) -> dict[Any, SE3MarkovModel]:
        check_is_fitted(self)
        if not len(self.classes_):
            return {}
        models = self.fitted_models_ or fit_class_models(
            OrientedCurves.of(self.samples_, self.comparison_),
            self.sample_classes_,
            self.comparison_,
            self.fit_parameters_,
            self.n_jobs,
        )
        return dict(zip(self.classes_.tolist(), models, strict=True))

    @property
    def models_(self) -> dict[Any, SE3MarkovModel]:
        return self._models
