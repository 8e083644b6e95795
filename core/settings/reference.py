"""Every setting with its default and meaning, taken from the declarations."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_json


class SettingEntry(NamedTuple):
    name: str
    default: str  # as TOML; empty where there is none, or the meaning explains it
    meaning: str


def entries(model: type[BaseModel], prefix: str = "") -> Iterator[SettingEntry]:
    for name, field in model.model_fields.items():
        inner: Any = next((part for part in (field.annotation, *get_args(field.annotation)) if _is_section(part)), None)
        if inner is None:
            yield SettingEntry(prefix + name, _default(field), _meaning(field))
            continue
        if field.description:
            yield SettingEntry(prefix + name, "", field.description)
        step = {dict: ".NAME.", tuple: "[]."}.get(get_origin(field.annotation), ".")  # type: ignore[arg-type]
        yield from entries(inner, prefix + name + step)


def _is_section(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, BaseModel)


def _default(field: FieldInfo) -> str:
    return (
        "" if field.is_required() or field.default_factory or field.default is None else to_json(field.default).decode()
    )


def _meaning(field: FieldInfo) -> str:
    parts = (field.annotation, *get_args(field.annotation))
    choices = [choice for part in parts if get_origin(part) is Literal for choice in get_args(part)]
    listed = f" Choices: {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
    return f"{field.description}{listed}"
