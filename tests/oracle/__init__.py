"""An independent judge of optimality, written from the definition of the objective.

It shares no code with the package, and reads only what a result shows to its user. Inside it,
coefficients are (K, C, p) and linear predictors (K, C, n), also where there is one output.
"""

from tests.oracle.judge import Oracle, assert_certified, oracle_for

__all__ = ["Oracle", "assert_certified", "oracle_for"]
