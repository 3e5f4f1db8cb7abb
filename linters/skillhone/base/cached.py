"""Values that are worked out once, and can be forgotten."""

import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without the lock that Python 3.11 takes on each first use, which shows in a large tree."""

        def __get__(self, instance: Any, owner: Any = None) -> Any:
            if instance is None:
                return self
            value = instance.__dict__[self.attrname] = self.func(instance)
            return value


def forget_cached(holder: object) -> None:
    """Drop the values of an object's cached properties."""
    for name in list(vars(holder)):
        if isinstance(getattr(type(holder), name, None), functools.cached_property):
            delattr(holder, name)
