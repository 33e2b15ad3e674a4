"""Where the operands of random tensor ops come from: arguments, constants and earlier results."""

from __future__ import annotations

import math
import random
import struct
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from emitter import I1, INDEX, Type, Value, names
from tensors import MOST_ELEMENTS, WHOLE, Range, Size, Tensor, TensorEmitter, require

SCALARS = {"f32": 12, "f16": 6, "i32": 3, "i8": 2, "i64": 1, "i1": 1, "bf16": 0.5, "i16": 0.5}
FORMATS = {"f32": "f", "f16": "e", "i64": "q", "i32": "i", "i16": "h", "i8": "b", "i1": "?"}
ODD = [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 9, 12, 17]
SIZES = [
    ODD,
    ODD,
    [0, *ODD],
    [1, 2, 4, 8, 8, 16, 16, 32, 64],
    [16, 32, 64, 64, 128],
    [1, 3, 8, 15, 24, 31, 33, 40, 65, 100, 130],
    [1, 1, 2, 3, 4, 8, 257, 1000, 1024, 4099, 8192, 30_000],
]


def packed(scalar: str, numbers: Sequence[int]) -> bytes:
    if scalar == "bf16":
        return memoryview(packed("f32", numbers)).cast("H")[1::2].tobytes()
    return struct.pack(f"<{len(numbers)}{FORMATS[scalar]}", *numbers)


def contents(x: Tensor, seed: int) -> list[int]:
    """Random elements, which depend only on the seed and the tensor's name."""
    bound = int(x.range.bound)
    least = 0 if x.scalar == "i1" else -bound
    most = (
        bound if x.is_float or x.scalar == "i1" else min(bound, 2 ** (Type(x.scalar).bits - 1) - 1)
    )
    return random.Random(f"{seed}{x}").choices(range(least, most + 1), k=x.count)


def static(x: Tensor) -> Tensor:
    return replace(x, is_dynamic=(False,) * x.rank)


def dense(x: Tensor, seed: int) -> str:
    numbers = contents(x, seed)
    if x.scalar == "i1" and numbers:
        items = ["true" if number else "false" for number in numbers]
        for n in reversed(x.shape):
            items = [f"[{', '.join(items[i : i + n])}]" for i in range(0, len(items), n)]
        return f"dense<{items[0]}> : {static(x).type}"
    data = f'"0x{packed(x.scalar, numbers).hex()}"' if numbers else ""
    return f"dense<{data}> : {static(x).type}"


@dataclass(frozen=True)
class Number:
    """A scalar argument."""

    name: str
    type: str
    number: int


class Sources(TensorEmitter):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.seed = seed
        self.tensors: list[Tensor] = []  # those that later ops may use
        self.arguments: list[Tensor | Number] = []
        self.declarations: list[str] = []  # of globals and functions
        self.takes_tensors = True  # as arguments
        self.counts = self.random.choice(SIZES)
        self.scale = self.random.choice([1, 0.1, 0.1, 0.1, 0.1])  # of the work; most are quick
        self.dynamism = self.random.choice([0, 0, 0.3, 0.8])

    def symbol(self, stem: str) -> str:
        self.count += 1
        return f"@{stem}_{self.seed}_{self.count}"

    # Sizes.

    def opaque(self, number: int, type_: Type = INDEX) -> Value:
        value = self.fresh(type_)
        self.arguments.append(Number(value.name, str(type_), number))
        return value

    def size(self, count: int) -> Size:
        return Size(count, self.opaque(count) if self.chance(self.dynamism / 2) else None)

    def some_count(self, most: float) -> int:
        return self.random.choice([n for n in self.counts if n <= most] or [1, 2])

    def some_shape(self, rank: int, most: float = MOST_ELEMENTS / 2) -> list[int]:
        shape = []
        most *= self.scale
        for _ in range(rank):
            shape.append(self.some_count(most))
            most /= max(shape[-1], 1)
        self.random.shuffle(shape)
        return shape

    def some_subscripts(self, x: Tensor) -> list[Value]:
        require(x.count)
        return [self.value_of(self.size(self.random.randrange(n))) for n in x.shape]

    def some_condition(self) -> Value:
        x = self.random.choice(self.tensors) if self.tensors else None
        if x and x.count and not x.range.error and self.chance(0.5):
            return self.convert(self.extract(x, self.some_subscripts(x)), "i1")
        return self.opaque(self.random.randrange(2), I1)

    # New tensors.

    def some_bound(self, scalar: str, limit: float) -> int:
        require(limit >= 1)
        bound = min(self.random.choice([1, 2, 3, 3, 4, 4, 8, 100, 3000]), limit)
        return int(min(bound, WHOLE.get(scalar) or 2 ** (Type(scalar).bits - 1)))

    def pattern(self, subscripts: Sequence[Value], scalar: str, bound: int) -> Value:
        total = self.index(self.random.randrange(9))
        for subscript in subscripts:
            term = self.apply("arith.muli", subscript, self.random.choice([1, 3, 7]))
            total = self.apply("arith.addi", total, term)
        rest = self.apply("arith.remui", total, bound + 1)
        return self.convert(self.cast("arith.index_cast", rest, Type("i32")), scalar)

    def source(self, scalar: str, shape: Sequence[int], limit: float = math.inf) -> Tensor:
        bound = self.some_bound(scalar, limit)
        x = self.new(scalar, [Size(n) for n in shape], Range(bound))
        kind = self.random.random()
        if self.takes_tensors and kind < 0.75:
            x = replace(x, is_dynamic=tuple(self.chance(self.dynamism) for _ in shape))
            self.arguments.append(x)
            return x
        if x.count <= 4096 and (kind < 0.82 or self.chance(0.2)):
            self.line(f"{x} = arith.constant {dense(x, self.seed)}")
            return x
        if x.count <= 4096 and kind < 0.9:
            name = self.symbol("weights")
            self.declarations.append(
                f"ml_program.global private {name}({dense(x, self.seed)}) : {x.type}"
            )
            return self.define(x, f"ml_program.global_load_const {name} :")
        return self.computed_source(scalar, [self.size(n) for n in shape], bound)

    def computed_source(self, scalar: str, sizes: Sequence[Size], bound: int) -> Tensor:
        x = self.new(scalar, sizes, Range(bound))
        values = names([size.value for size in sizes if size.value])
        number = self.random.randint(1, min(bound, 100))
        kind = self.random.randrange(6)
        if kind == 0 and not values:
            text = "true" if scalar == "i1" else f"{number}.0" if x.is_float else number
            return self.define(x, f"arith.constant dense<{text}> :")
        if kind == 1:
            element = self.opaque(number, Type(scalar))
            return self.define(x, f"tensor.splat {element}{f'[{values}]' if values else ''} :")
        if kind == 2 and not values and 0 < x.count <= 12:
            elements = [self.constant(n, Type(scalar)) for n in contents(x, self.seed)]
            elements[-1] = self.opaque(number, Type(scalar))
            return self.define(x, f"tensor.from_elements {names(elements)} :")
        if kind == 3 and sizes:
            opening = f"{x} = tensor.generate {values} {{ ^bb0({{}}):"
            self.region(
                [INDEX] * x.rank, lambda v: [self.pattern(v, scalar, bound)], "tensor", opening
            )
            self.line(f"}} : {x.type}")
            return x

        def body(_: list[Value]) -> list[Value]:
            return [self.pattern([self.loop_index(i) for i in range(x.rank)], scalar, bound)]

        return self.generic(x.axes, [], [(self.empty(scalar, sizes), x.axes)], body, x.range)[0]

    # Operands.

    def operand(
        self, ranks: Collection[int] = range(6), scalars: Collection[str] = SCALARS,
        is_exact: bool = False,
    ) -> Tensor:  # fmt: skip
        """Most often the latest result, which makes chains."""
        found = [x for x in self.tensors if x.rank in ranks and not (is_exact and x.range.error)]
        scalar = self.random.choices(list(scalars), [SCALARS[each] for each in scalars])[0]
        if found and self.chance(0.9):
            x = found[-1] if self.chance(0.65) else self.random.choice(found)
            return x if x.scalar in scalars else self.converted(x, scalar)
        weights = [(0.2, 1, 4, 3, 1.5, 0.3)[rank] for rank in ranks]
        return self.source(scalar, self.some_shape(self.random.choices(list(ranks), weights)[0]))

    def partner(self, scalar: str, shape: Sequence[int], limit: float = math.inf) -> Tensor:
        """A tensor of whole numbers. An earlier one makes a diamond."""
        found = [x for x in self.tensors if x.shape == tuple(shape) and not x.range.error]
        if found and self.chance(0.6):
            return self.bounded(self.converted(self.random.choice(found), scalar), limit)
        return self.source(scalar, shape, limit)
