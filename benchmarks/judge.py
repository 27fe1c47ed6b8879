"""Judge every entrant's coefficients with the tests' oracle, which shares no code with any."""

import numpy as np

from tests.oracle import oracle_for

TOL = 1e-6
NUMBERS = 3_000_000  # Of coefficients and predictors that the oracle handles in half a second.
LONGEST_STRIDE = 11


class Judge:
    """It checks every point of a small problem, and at least ten of a large one."""

    def __init__(self, problem):
        self.problem = problem
        self.oracle = oracle_for(problem.X, problem.y, problem.options | {"tol": TOL})
        numbers = 100 * self.oracle.loss.n_outputs * sum(problem.X.shape)
        if problem.family == "cox":  # The oracle visits each risk set.
            numbers *= len(np.unique(problem.y[:, 0])) / 20
        self.stride = min(int(numbers // NUMBERS) + 1, LONGEST_STRIDE)

    def points(self, count):
        return np.arange(count)[:: -self.stride][::-1]

    def residual(self, run):
        """Return a peer's worst optimality residual, relative to the penalty."""
        alphas = self.problem.alphas[self.points(run.n_points)]
        coefs = run.coefs.reshape(len(alphas), -1)
        verdict = self.oracle.judge(alphas, self.problem.l1_ratio, coefs, run.intercepts)
        return TOL * verdict.excess_over_tol.max()

    def verify(self, path):
        """Return the same of our path, and whether it is certified."""
        points = self.points(len(path))
        models = path.coefs[points], path.intercepts[points]
        verdict = self.oracle.judge(path.alphas[points], path.l1_ratio, *models)
        excess = np.maximum(verdict.excess, verdict.intercept_excess)
        return TOL * verdict.excess_over_tol.max(), path.converged.all() and (excess <= 1).all()

    def explained(self, run, path):
        """Return the share of deviance that glmnet's last model explains.

        With tied times its own figure can exceed 1, so a Cox model's gain is scaled to our path's.
        """
        if self.problem.family != "cox":
            return run.explained
        last = path.coefs[-1]
        models = np.array([0 * last, run.coefs[-len(last) :], last])
        null, theirs, ours = self.oracle.gradient(models, np.zeros(3))[0].losses
        return path.deviance_ratios[-1] * (null - theirs) / (null - ours)
