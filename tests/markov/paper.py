"""The paper's model with its corrections, written out literally on stock geomstats."""

import numpy as np
from scipy.stats import multivariate_normal

from skshape import se3


def stock_metric():
    return type(se3.special_euclidean(3))(3).metric


def steps(points):
    """Frames at a planar outline's points, as 4 x 4 matrices, and the steps between them."""
    frames = []
    for here, ahead in zip(points, np.roll(points, -1, axis=0), strict=True):
        c, s = (ahead - here) / np.linalg.norm(ahead - here)
        frames.append([[c, -s, 0, here[0]], [s, c, 0, here[1]], [0, 0, 1, 0], [0, 0, 0, 1]])
    return np.linalg.inv(frames) @ np.roll(frames, -1, axis=0)


def karcher_mean(motions, metric):
    """Algorithm 1."""
    mean = motions[0]
    for _ in range(3):
        mean = metric.exp(np.mean([metric.log(motion, mean) for motion in motions], axis=0), mean)
    return mean


def tangent(motion, mean, metric):
    """Equation 13, as the six numbers of ``mean^-1 Log_mean(motion)``."""
    matrix = np.linalg.inv(mean) @ metric.log(motion, mean)
    return np.array([matrix[2, 1], matrix[0, 2], matrix[1, 0], *matrix[:3, 3]])


class PaperModel:
    """A step of a planar curve varies in two directions: its turn and its length."""

    def __init__(self, outlines):
        self.metric = stock_metric()
        self.means, self.directions, self.covariances = [], [], []
        for motions in np.stack([steps(points) for points in outlines], axis=1):
            self.means.append(karcher_mean(motions, self.metric))
            vectors = np.array([tangent(motion, self.means[-1], self.metric) for motion in motions])
            self.directions.append(np.linalg.svd(vectors)[2][:2])
            self.covariances.append(np.cov(self.directions[-1] @ vectors.T))  # equation 14

    def reduced(self, points):
        parts = zip(steps(points), self.means, self.directions, strict=True)
        return np.array([basis @ tangent(step, mean, self.metric) for step, mean, basis in parts])

    def log_likelihood(self, points):
        """Equation 3."""
        pairs = zip(self.reduced(points), self.covariances, strict=True)
        return sum(multivariate_normal(cov=covariance).logpdf(r) for r, covariance in pairs)

    def similarity(self, one, other):
        """Equation 16."""
        pairs = zip(self.reduced(one) - self.reduced(other), self.covariances, strict=True)
        return np.mean([np.sqrt(r @ np.linalg.solve(covariance, r)) for r, covariance in pairs])
