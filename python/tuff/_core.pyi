from collections.abc import Callable
from typing import Any, TypeVar

_Array = TypeVar("_Array")
_Type = tuple[int, int, int]  # a tuff_argument_type's kind, scalar and lanes
release: str

class Error(Exception): ...

def devices() -> list[tuple[int, str, str, int, bool]]: ...
def open_device(name: str | None, /) -> tuple[object, str, str]: ...
def translate(
    emit: str,
    source: str | bytes,
    name: str,
    passes: str | None,
    target: str | None,
    weight_files: tuple[bytes, ...],
    /,
) -> Any: ...
def load(
    path: bytes,
    code: bytes,
    device: object,
    weight_files: tuple[bytes, ...],
    weights: tuple[tuple[str, object], ...],
    /,
) -> object: ...
def functions(program: object, /) -> list[tuple[str, list[_Type], list[_Type]]]: ...
def call(
    program: object,
    name: str,
    arguments: tuple[object, ...],
    dtypes: tuple[object, ...],
    convert: Callable[[int, Any], object],
    allocate: Callable[..., object],
    result_dtypes: tuple[object, ...],  # none, to leave the results on the device
    /,
) -> list[Any]: ...
def read(result: object, to: _Array, /) -> _Array: ...
def digest(spans: bytes, part: int, parts: int, /) -> bytes: ...
