"""Checks JSON against an SDK's `TypedDict` types. Pydantic would let unknown keys and lazy iterables pass."""

from collections.abc import Iterable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from typing_extensions import NotRequired, Required, get_type_hints, is_typeddict  # noqa: UP035


def faults(value: Any, kind: Any, place: str = "body") -> list[str]:
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return []
    if origin in (Annotated, Required, NotRequired):
        return faults(value, arguments[0], place)
    if origin in (Union, UnionType):
        # The branch that came nearest says most.
        return min((faults(value, branch, place) for branch in arguments), key=distance)
    if origin is Literal:
        return [] if value in arguments else [f"{place}: {value!r} is none of {arguments}"]
    if is_typeddict(kind) and isinstance(value, dict):
        return field_faults(value, kind, place)
    if origin in (dict, Mapping) and isinstance(value, dict):
        return [fault for key, item in value.items() for fault in faults(item, arguments[1], f"{place}.{key}")]
    if isinstance(value, list) and origin in (list, Iterable, Sequence):
        return [fault for at, item in enumerate(value) for fault in faults(item, arguments[0], f"{place}[{at}]")]
    if kind in (str, int, float, bool, NoneType) and (type(value) is kind or (kind is float and type(value) is int)):
        return []
    return [f"{place}: {value!r:.60} is no {kind}"]


def field_faults(value: dict[str, Any], kind: Any, place: str) -> list[str]:
    fields = get_type_hints(kind, include_extras=True)
    origins: dict[str, Any] = {key: get_origin(field) for key, field in fields.items()}
    missing = [f"{place}.{key}: missing" for key in fields if origins[key] is Required and key not in value]
    unknown = [f"{place}.{key}: unknown to {kind.__name__}" for key in value if key not in fields]
    inner = [fault for key in value if key in fields for fault in faults(value[key], fields[key], f"{place}.{key}")]
    return missing + unknown + inner


def distance(found: list[str]) -> tuple[bool, int, int]:
    depth = max((len(fault.split(":")[0]) for fault in found), default=0)
    return bool(found), -depth, len(found)
