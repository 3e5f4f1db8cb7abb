"""Values that are worked out once and kept on what they were worked out from, so that they go with it."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import TypeVar

Holder = TypeVar("Holder")
Value = TypeVar("Value")


def remembered(function: Callable[[Holder], Value]) -> Callable[[Holder], Value]:
    """`cached_property` for a function that lives outside its argument's class."""
    key = f"{function.__module__}.{function.__name__}"

    @wraps(function)
    def recall(holder: Holder) -> Value:
        known = holder.__dict__
        if key not in known:
            known[key] = function(holder)
        value: Value = known[key]
        return value

    return recall


def forget(holder: object) -> None:
    """Drop an object's remembered values."""
    for name in [name for name in vars(holder) if "." in name]:
        delattr(holder, name)


def reset(holder: object) -> None:
    """Drop its cached properties too."""
    forget(holder)
    for name in list(vars(holder)):
        if isinstance(getattr(type(holder), name, None), cached_property):
            delattr(holder, name)
