"""Writes typed MLIR ops, and keeps track of the values that are in scope."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    scalar: str
    shape: tuple[int, ...] = ()

    def __str__(self) -> str:
        sizes = "".join(f"{size}x" for size in self.shape)
        return f"vector<{sizes}{self.scalar}>" if self.shape else self.scalar

    @property
    def is_float(self) -> bool:
        return "f" in self.scalar

    @property
    def bits(self) -> int:
        return 64 if self.scalar == "index" else int(self.scalar.lstrip("ibf"))

    @property
    def lanes(self) -> int:
        return math.prod(self.shape)

    def of(self, scalar: str) -> Type:
        return Type(scalar, self.shape)


I1, I32, INDEX = Type("i1"), Type("i32"), Type("index")


@dataclass(frozen=True)
class Value:
    name: str
    type: Type

    def __str__(self) -> str:
        return self.name


def names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Sequence[Value]) -> str:
    return ", ".join(str(value.type) for value in values)


def typed(values: Sequence[Value]) -> str:
    return f"{names(values)} : {types(values)}"


def declared(values: Sequence[Value]) -> str:
    return ", ".join(f"{value}: {value.type}" for value in values)


class Emitter:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.lines: list[str] = []
        self.pool: list[Value] = []  # the values that later ops may use
        self.depth = 0
        self.count = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def fresh(self, type_: Type) -> Value:
        self.count += 1
        return Value(f"%v{self.count}", type_)

    def line(self, text: str) -> None:
        self.lines.append("  " * (self.depth + 2) + text)

    def op(self, text: str, type_: Type) -> Value:
        return self.ops(text, [type_])[0]

    def ops(self, text: str, result_types: Sequence[Type]) -> list[Value]:
        results = [self.fresh(each) for each in result_types]
        self.line(f"{names(results)} = {text}")
        return results

    @contextmanager
    def scope(self) -> Iterator[None]:
        outer = len(self.pool)
        self.depth += 1
        yield
        self.depth -= 1
        del self.pool[outer:]

    def constant(self, number: float, type_: Type) -> Value:
        text = f"{number:.4f}" if type_.is_float else str(number)
        if type_.scalar == "i1":
            text = "true" if number else "false"
        if type_.shape:
            return self.op(f"arith.constant dense<{text}> : {type_}", type_)
        return self.op(f"arith.constant {text}" + ("" if type_ == I1 else f" : {type_}"), type_)

    def index(self, number: int) -> Value:
        return self.constant(number, INDEX)

    def apply(self, name: str, x: Value, *others: Value | float) -> Value:
        """An op whose operands and result have one type. A number stands for a constant."""
        rest = [y if isinstance(y, Value) else self.constant(y, x.type) for y in others]
        return self.op(f"{name} {names([x, *rest])} : {x.type}", x.type)

    def cast(self, name: str, x: Value, type_: Type) -> Value:
        return x if x.type == type_ else self.op(f"{name} {x} : {x.type} to {type_}", type_)

    def compare(self, predicate: str, x: Value, y: Value) -> Value:
        name = "arith.cmpf" if x.type.is_float else "arith.cmpi"
        return self.op(f"{name} {predicate}, {x}, {y} : {x.type}", x.type.of("i1"))

    def select(self, condition: Value, x: Value, y: Value) -> Value:
        both = f"{condition.type}, {x.type}" if condition.type.shape else str(x.type)
        return self.op(f"arith.select {condition}, {x}, {y} : {both}", x.type)
