"""The tensors and scalars of the function that a Builder writes."""

from __future__ import annotations

import dataclasses
import math
import struct
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from .builder import Builder

Size: TypeAlias = Any  # an int, or a SymPy expression


class Unsupported(Exception):
    """An op, or a case of one, that has no lowering."""


def is_float(scalar: str) -> bool:
    return scalar[0] in "bf"


def is_unsigned(scalar: str) -> bool:
    return scalar in ("i1", "u8")


def spelled(scalar: str) -> str:
    """MLIR's integers have no sign."""
    return "i8" if scalar == "u8" else scalar


def bits(scalar: str) -> int:
    return 64 if scalar == "index" else int(scalar.lstrip("bfiu"))


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def quoted(text: str) -> str:
    plain = (chr(c) if 32 <= c < 127 and c not in b'"\\' else f"\\{c:02X}" for c in text.encode())
    return '"' + "".join(plain) + '"'


def is_static(size: Size) -> bool:
    return isinstance(size, int) or bool(size.is_Integer)


@dataclasses.dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple[Size, ...]
    scalar: str

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> str:
        sizes = "".join(f"{n}x" if is_static(n) else "?x" for n in self.shape)
        return f"tensor<{sizes}{spelled(self.scalar)}>"


@dataclasses.dataclass(frozen=True)
class Scalar:
    """A value in a linalg op's body, or a size. Its operators write ops."""

    b: Builder
    name: str
    scalar: str

    @property
    def type(self) -> str:
        return spelled(self.scalar)

    def apply(self, on_floats: str | None, on_ints: str | None, *others: Any) -> Scalar:
        name = on_floats if is_float(self.scalar) else on_ints
        if not name:
            raise Unsupported(f"on {self.scalar}")
        operands = [self.name, *(self.b.scalar(x, self.scalar).name for x in others)]
        result = self.b.op(f"{name} {listed(operands)} : {self.type}")
        return Scalar(self.b, result, "i1" if name.startswith("arith.cmp") else self.scalar)

    def compare(self, relation: str, other: Any) -> Scalar:
        sign = "" if relation in ("eq", "ne") else "u" if is_unsigned(self.scalar) else "s"
        order = "u" if relation == "ne" else "o"
        return self.apply(f"arith.cmpf {order}{relation},", f"arith.cmpi {sign}{relation},", other)

    def math(self, name: str, *others: Any) -> Scalar:
        return self.apply(f"math.{name}", None, *others)

    def maximum(self, other: Any) -> Scalar:
        return self.apply("arith.maximumf", "arith.maxsi", other)

    def minimum(self, other: Any) -> Scalar:
        return self.apply("arith.minimumf", "arith.minsi", other)

    def is_nan(self) -> Scalar:
        return self.compare("ne", self)

    def select(self, x: Any, y: Any) -> Scalar:
        scalar = (x if isinstance(x, Scalar) else y).scalar
        x, y = self.b.scalar(x, scalar), self.b.scalar(y, scalar)
        text = f"arith.select {self.name}, {x.name}, {y.name} : {x.type}"
        return Scalar(self.b, self.b.op(text), scalar)

    def to(self, new: str) -> Scalar:
        old = self.scalar
        if self.type == spelled(new):
            return Scalar(self.b, self.name, new)
        if new == "i1":
            return self.compare("ne", 0)
        if "index" in (old, new):
            if "i64" not in (old, new):
                return self.to("i64").to(new)
            name = "index_cast"
        elif is_float(old) and is_float(new):
            if bits(old) == bits(new):
                return self.to("f32").to(new)
            name = "extf" if bits(new) > bits(old) else "truncf"
        elif is_float(old):
            if bits(new) < 32:  # PyTorch wraps what does not fit
                return self.to("i32").to(new)
            name = "fptosi"
        else:
            sign = "u" if is_unsigned(old) else "s"
            widen = f"{sign}itofp" if is_float(new) else f"ext{sign}i"
            name = widen if is_float(new) or bits(new) > bits(old) else "trunci"
        text = f"arith.{name} {self.name} : {self.type} to {spelled(new)}"
        return Scalar(self.b, self.b.op(text), new)

    def __add__(self, other: Any) -> Scalar:
        return self.apply("arith.addf", "arith.addi", other)

    def __sub__(self, other: Any) -> Scalar:
        return self.apply("arith.subf", "arith.subi", other)

    def __mul__(self, other: Any) -> Scalar:
        return self.apply("arith.mulf", "arith.muli", other)

    def __truediv__(self, other: Any) -> Scalar:
        return self.apply("arith.divf", None, other)

    def __floordiv__(self, other: Any) -> Scalar:
        """Of integers that are not negative."""
        return self.apply(None, "arith.divui", other)

    def __lshift__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.shli", other)

    def __rtruediv__(self, other: Any) -> Scalar:
        return self.b.scalar(other, self.scalar) / self

    def __neg__(self) -> Scalar:
        return self.apply("arith.negf", None) if is_float(self.scalar) else self * -1

    def __and__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.andi", other)

    def __or__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.ori", other)

    def __xor__(self, other: Any) -> Scalar:
        return self.apply(None, "arith.xori", other)

    def __invert__(self) -> Scalar:
        return self ^ -1


def names(values: Sequence[Tensor | Scalar]) -> str:
    return listed(x.name for x in values)


def types(values: Sequence[Tensor | Scalar]) -> str:
    return listed(x.type for x in values)


def typed(values: Sequence[Tensor | Scalar]) -> str:
    return f"{names(values)} : {types(values)}"


def rounded(value: float, scalar: str) -> float:
    """To the type, or for a bf16 to f32."""
    with np.errstate(over="ignore"):
        return float(np.array(value, {"f16": "f2", "f64": "f8"}.get(scalar, "f4")))


def float_literal(value: float, scalar: str) -> str:
    """As bits where it has no digits."""
    value = rounded(value, scalar)
    if math.isfinite(value):
        return f"{value:.{16 if scalar == 'f64' else 8}e}"
    word = struct.pack({"f16": ">e", "f64": ">d"}.get(scalar, ">f"), value)
    return "0x" + word[: bits(scalar) // 8].hex().upper()
