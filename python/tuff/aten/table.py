"""The table of lowerings, which the modules beside it fill.

A lowering takes the builder, the first result's shape and type, and the op's own arguments. It
raises Unsupported for a case that it lacks, and gives None for a result that it cannot compute.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import torch
from torch.utils._sympy.functions import FloorDiv

from ..builder import Builder
from ..values import Size

Lowering: TypeAlias = Callable[..., Any]

# By overload, without ".default". A name that ends in ".*" stands for each overload of an op.
LOWERINGS: dict[str, Lowering] = {}
SCALARS = {
    torch.bool: "i1",
    torch.uint8: "u8",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
}
DTYPES = {scalar: dtype for dtype, scalar in SCALARS.items()}


def lowers(names: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(names.split(), lowering))
        return lowering

    return register


def wide(scalar: str) -> str:
    """The type that PyTorch computes in."""
    return {"f16": "f32", "bf16": "f32", "i1": "i32", "u8": "i32"}.get(scalar, scalar)


def quotient(size: Size, divisor: Size) -> Size:
    return size // divisor if isinstance(size + divisor, int) else FloorDiv(size, divisor)


@lowers("_assert_tensor_metadata sym_constrain_range_for_size")
def checked_by_tracing(*_: Any, **__: Any) -> None:
    pass


@lowers("_assert_scalar")
def assert_scalar(b: Builder, _: None, condition: Any, message: str) -> None:
    b.require(b.scalar(condition, "i1"), message)
