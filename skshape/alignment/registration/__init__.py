"""Put a whole sample of curves in correspondence with its own mean, for statistics.

Recognition matches whole points, by Viterbi paths. Measurement cannot: a path jumps when a curve
moves by a hair. Here starts, rotations and warps are all continuous.
"""

from skshape.alignment.registration.fitting import fit_template
from skshape.alignment.registration.smoothing import SmoothCurves, fine_size, sample_finely
from skshape.alignment.registration.template import Registration, Template

__all__ = ["Registration", "SmoothCurves", "Template", "fine_size", "fit_template", "sample_finely"]
