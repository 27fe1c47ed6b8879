"""Constructors that differ from another estimator's by a parameter or two.

scikit-learn finds an estimator's parameters in its constructor's signature, so a subclass cannot
take the shared ones as ``**options``.
"""

from collections.abc import Callable, Collection
from inspect import Parameter, signature
from typing import Any


def constructor(like: Any, without: Collection[str] = (), **added: Any) -> Callable[..., None]:
    """Return the `__init__` of the class `like`, less some parameters and with others' defaults."""
    model = signature(like.__init__)
    kept = [parameter for name, parameter in model.parameters.items() if name not in without]
    new = [Parameter(name, Parameter.KEYWORD_ONLY, default=value) for name, value in added.items()]
    own = model.replace(parameters=kept + new)

    def __init__(self: Any, *positional: Any, **named: Any) -> None:
        given = own.bind(self, *positional, **named)
        given.apply_defaults()
        self._store(given.arguments)

    vars(__init__).update(__signature__=own)
    return __init__
