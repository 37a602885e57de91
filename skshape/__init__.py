"""scikit-learn estimators for shapes given as curves in the plane or in space.

A curve is an array ``(n_vertices, 2 or 3)``, and ``X`` is a list of them. Start with `read_shapes`,
then `SE3MarkovClassifier` to classify, `MahalanobisShapeRetriever` to search, or
`ProcrustesTransformer` for morphometrics.

References
----------
Demisse, Aouada and Ottersten, "Template-based statistical shape modelling on deformation
space", ICIP 2015.

Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.
"""

import lazy_loader

__version__ = "0.2.0"

# The names are listed in __init__.pyi, and each is imported on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
