"""Rigid motions: frames along a curve, the steps between them, and their statistics.

A motion is a homogeneous matrix, 4 x 4 in space. Planar curves use the subgroup SE(2), as 3 x 3
matrices, which `embed` puts back inside SE(3). Leading axes are batch axes everywhere.

Equations are numbered as in Demisse, Aouada and Ottersten, "Template-based statistical shape
modelling on deformation space", ICIP 2015.
"""

from skshape.se3.deformations import apply_deformations, find_deformations
from skshape.se3.frames import curve_to_frames, frames_to_steps, roll_frames, steps_to_frames
from skshape.se3.means import karcher_mean, special_euclidean
from skshape.se3.motions import (
    PLANAR_COORDINATES,
    compose,
    distance,
    embed,
    exp,
    inverse,
    log,
    relative,
)

__all__ = [
    "PLANAR_COORDINATES",
    "apply_deformations",
    "compose",
    "curve_to_frames",
    "distance",
    "embed",
    "exp",
    "find_deformations",
    "frames_to_steps",
    "inverse",
    "karcher_mean",
    "log",
    "relative",
    "roll_frames",
    "special_euclidean",
    "steps_to_frames",
]
