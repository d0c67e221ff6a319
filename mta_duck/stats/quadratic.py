"""Newton steps that respect bounds or an L1 penalty."""

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls

from mta_duck.stats.arrays import Floats


def solve_bounded_step(curvature: Floats, score: Floats, lower_bounds: Floats) -> Floats:
    """Return the d >= lower_bounds that maximises score'd - d' curvature d / 2, for positive definite curvature."""
    scale = np.sqrt(np.diag(curvature))
    cholesky_factor = np.linalg.cholesky(curvature / np.outer(scale, scale) + 1e-12 * np.eye(len(scale)))
    whitened_score = solve_triangular(cholesky_factor, score / scale, lower=True, check_finite=False)
    target = whitened_score - cholesky_factor.T @ (lower_bounds * scale)
    return lower_bounds + nnls(cholesky_factor.T, target, maxiter=100 * len(scale))[0] / scale


def solve_lasso_step(curvature: Floats, score: Floats, current: Floats, penalty: Floats) -> Floats:
    """Return the d that maximises score'd - d' curvature d / 2 - penalty'|current + d|."""
    # With fixed signs the penalty is linear. Flipping the sign of a zero coefficient that violates its optimality
    # condition strictly increases the objective.
    linear_term = score + curvature @ current
    signs = np.where(np.linalg.solve(curvature, linear_term) < 0, -1.0, 1.0)
    for _ in signs:
        magnitudes = solve_bounded_step(
            curvature * np.outer(signs, signs), signs * linear_term - penalty, np.zeros(len(signs))
        )
        gradient = signs * (linear_term - curvature @ (signs * magnitudes))
        is_sign_flipped = (magnitudes == 0) & (-gradient > penalty + 1e-7 * np.sqrt(np.diag(curvature)))
        if not is_sign_flipped.any():
            break
        signs[is_sign_flipped] *= -1
    return signs * magnitudes - current
