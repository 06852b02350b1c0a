"""k-means."""

from warnings import catch_warnings, simplefilter

import numpy as np
from scipy import linalg

from ..arrays import Array, one_hot, unit_rows

MOST_STEPS = 100


def cluster_axes(axes: Array, restarts: int = 1) -> Array:
    """Return each row's cluster, with as many clusters as there are eigenvectors."""
    points, count = unit_rows(axes), axes.shape[1]
    if restarts > 1:
        return k_means(points, count, restarts)
    # Pivoting picks rows that are far apart. One run from them is nearly as good as many, and on
    # so few points it takes less time than scikit-learn needs to start one.
    centres = points[linalg.qr(axes.T, mode="r", pivoting=True, check_finite=False)[1][:count]]
    clusters = np.full(len(points), -1)
    for _ in range(MOST_STEPS):
        nearest = (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
        if np.array_equal(nearest, clusters):
            break
        members = one_hot(clusters := nearest, count)
        centres = members @ points / np.maximum(members.sum(axis=1, keepdims=True), 1)
    return clusters


def k_means(points: Array, count: int, restarts: int) -> Array:
    """Return each point's cluster, from the best of several random starts."""
    from sklearn import config_context  # slow to import, and most words never come here
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    with config_context(assume_finite=True, skip_parameter_validation=True), catch_warnings():
        simplefilter("ignore", ConvergenceWarning)  # repeated points leave some clusters empty
        return KMeans(count, n_init=restarts, random_state=0).fit(points).labels_.astype(np.int64)
