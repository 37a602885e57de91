"""Keep an estimator's training curves, and model each class when that is first asked for."""

from functools import cached_property
from typing import Annotated, Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from skshape.alignment.correspondence import Readings
from skshape.arrays import IntArray
from skshape.base import AligningEstimator
from skshape.curves import Samples
from skshape.markov.model import SE3MarkovModel, fit_class_models


class ClassModelsEstimator(AligningEstimator):
    """An estimator with an `SE3MarkovModel` for each of its classes, in ``models_``."""

    n_points: int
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
        own = parameters.keys() & SE3MarkovModel().get_params().keys()
        SE3MarkovModel(**{name: parameters[name] for name in own})._check_chains(self.n_points)
        return {name: parameters[name] for name in sorted({*own, "random_state"} - {"n_jobs"})}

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
        vars(self).pop("_models", None)

    @cached_property
    def _models(self) -> dict[Any, SE3MarkovModel]:
        check_is_fitted(self)
        if not len(self.classes_):
            return {}
        models = self.fitted_models_ or fit_class_models(
            Readings.of(self.samples_, self.comparison_),
            self.sample_classes_,
            self.fit_parameters_ | {"n_jobs": self.n_jobs},
        )
        return dict(zip(self.classes_.tolist(), models, strict=True))

    @property
    def models_(self) -> dict[Any, SE3MarkovModel]:
        return self._models
