"""Random ops that move elements without computing: reshapes, slices, pads, gathers and so on."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from emitter import INDEX, Type, Value, names
from tensor_sources import Sources
from tensors import AXES, Range, Size, Tensor, listed, require, types_of


@dataclass(frozen=True)
class Slice:
    offsets: list[Size]
    sizes: list[Size]
    steps: list[Size]
    kept: list[Size]  # the sizes, without some that are 1

    def __str__(self) -> str:
        return f"[{listed(self.offsets)}] [{listed(self.sizes)}] [{listed(self.steps)}]"


def dynamic_in(sizes: Sequence[Size]) -> list[bool]:
    return [size.value is not None for size in sizes]


def first(v: list[Value]) -> list[Value]:
    return v[:1]


class Views(Sources):
    def some_axes(self, rank: int, least: int = 0) -> list[int]:
        return sorted(self.random.sample(range(rank), self.random.randint(least, rank)))

    def factors(self, n: int) -> list[int]:
        factor = self.random.choice([d for d in range(1, 65) if n % d == 0 and d <= max(n, 3)])
        return self.random.sample([factor, n // factor], 2)

    # Reshapes.

    def product(self, sizes: Sequence[Size]) -> Size:
        expression = " * ".join(f"s{i}" for i in range(len(sizes)))
        return self.computed(math.prod(size.count for size in sizes), expression, *sizes)

    def total(self, sizes: Sequence[Size]) -> Size:
        expression = " + ".join(f"s{i}" for i in range(len(sizes)))
        return self.computed(sum(size.count for size in sizes), expression, *sizes)

    def collapse(self) -> Tensor:
        x = self.operand(range(1, 6))
        cuts = [0, *(i for i in range(1, x.rank) if self.chance(0.5)), x.rank]
        groups = [list(range(start, end)) for start, end in itertools.pairwise(cuts)]
        if x.count == 1 and not any(x.is_dynamic):
            groups = []
        require(len(groups) < x.rank)
        old = self.sizes(x)
        result = self.new(x.scalar, [self.product([old[i] for i in g]) for g in groups], x.range)
        return self.define(result, f"tensor.collapse_shape {x} {groups} : {x.type} into")

    def expand(self) -> Tensor:
        x = self.operand(range(5))
        sizes, groups = [] if x.rank else [Size(1)], []
        for old in self.sizes(x):
            parts = [old]
            if self.chance(0.5):
                fixed, rest = sorted(self.factors(old.count), key=lambda n: n == 0)
                parts = [Size(fixed), self.computed(rest, f"s0 floordiv {fixed}", old)]
                self.random.shuffle(parts)
            groups.append(list(range(len(sizes), len(sizes) + len(parts))))
            sizes += parts
        require(len(sizes) > x.rank)
        text = f"tensor.expand_shape {x} {groups} output_shape [{listed(sizes)}] : {x.type} into"
        return self.define(self.new(x.scalar, sizes, x.range), text)

    def reshape(self) -> Tensor:
        x = self.operand(range(1, 6))
        shape = self.factors(x.count)
        if self.chance(0.5):
            shape[1:] = self.factors(shape[1])
        sizes = [self.size(n) for n in shape]
        values = names([self.value_of(size) for size in sizes])
        type_ = f"tensor<{len(sizes)}xindex>"
        operand = self.op(f"tensor.from_elements {values} : {type_}", INDEX)
        text = f"tensor.reshape {x}({operand}) : ({x.type}, {type_}) ->"
        return self.define(self.new(x.scalar, sizes, x.range), text)

    def cast_sizes(self) -> Tensor:
        x = self.operand(range(1, 6))
        flipped = self.random.randrange(x.rank)
        return self.retyped(x, [d != (i == flipped) for i, d in enumerate(x.is_dynamic)])

    # Slices.

    def some_slice(self, x: Tensor) -> Slice:
        require(x.count and x.rank)
        offsets, sizes, steps = [], [], []
        for old in self.sizes(x):
            n = old.count
            step = self.random.choice([1, 1, 1, 2, 3])
            offset = self.random.choice([0, n // 2, self.random.randrange(n)])
            most = (n - 1 - offset) // step + 1
            count = self.random.choice([1, most, most, min(most, self.some_count(most))])
            is_whole = self.chance(0.5)
            offsets.append(Size(0) if is_whole else self.size(offset))
            sizes.append(old if is_whole else self.size(count))
            steps.append(Size(1) if is_whole else self.size(step))
        kept = [size for size in sizes if size != Size(1) or self.chance(0.5)]
        return Slice(offsets, sizes, steps, kept)

    def row_of(self, x: Tensor, axis: int, offset: Value, size: Size) -> Slice:
        """Its offset is known only when the program runs."""
        sizes = [size if i == axis else old for i, old in enumerate(self.sizes(x))]
        offsets = [Size(0, offset if i == axis else None) for i in range(x.rank)]
        return Slice(offsets, sizes, [Size(1)] * x.rank, sizes)

    def sliced(self, x: Tensor, where: Slice) -> Tensor:
        text = f"tensor.extract_slice {x}{where} : {x.type} to"
        return self.define(self.new(x.scalar, where.kept, x.range), text)

    def updated(self, x: Tensor, where: Slice, part: Tensor) -> Tensor:
        part = self.retyped(part, dynamic_in(where.kept))
        text = f"tensor.insert_slice {part} into {x}{where} : {part.type} into"
        return self.define(self.like(x, x.range | part.range), text)

    def extract_slice(self) -> Tensor:
        x = self.operand(range(1, 6))
        return self.sliced(x, self.some_slice(x))

    def insert_slice(self, x: Tensor | None = None) -> Tensor:
        x = x or self.operand(range(1, 6))
        where = self.some_slice(x)
        if self.chance(0.3):
            axis = self.random.randrange(x.rank)
            position = self.extract(self.partner("i32", []), [])
            where = self.row_of(x, axis, self.wrapped(position, Size(x.shape[axis])), Size(1))
        if self.chance(0.3):  # from another place in x
            offsets = [Size(0)] * x.rank
            return self.updated(x, where, self.sliced(x, replace(where, offsets=offsets)))
        return self.updated(x, where, self.partner(x.scalar, [n.count for n in where.kept]))

    def insert(self, x: Tensor | None = None) -> Tensor:
        x = x or self.operand()
        element = self.extract(x, self.some_subscripts(x))
        subscripts = names(self.some_subscripts(x))
        return self.define(self.like(x), f"tensor.insert {element} into {x}[{subscripts}] :")

    # Other orders and sizes.

    def transpose(self) -> Tensor:
        x = self.operand(range(2, 6))
        order = self.random.sample(range(x.rank), x.rank)
        sizes = self.sizes(x)
        out = self.empty(x.scalar, [sizes[i] for i in order])
        if self.chance(0.3):
            outs = [(out, [AXES[i] for i in order])]
            return self.generic(x.axes, [(x, x.axes)], outs, first, x.range)[0]
        result = self.like(out, x.range)
        self.line(
            f"{result} = linalg.transpose ins({x.typed}) outs({out.typed}) permutation = {order}"
        )
        return result

    def broadcasted(self, x: Tensor, sizes: Sequence[Size], added: list[int]) -> Tensor:
        x = self.retyped(x, [d for i, d in enumerate(dynamic_in(sizes)) if i not in added])
        out = self.empty(x.scalar, sizes)
        result = self.like(out, x.range)
        self.line(
            f"{result} = linalg.broadcast ins({x.typed}) outs({out.typed}) dimensions = {added}"
        )
        return result

    def broadcast(self) -> Tensor:
        x = self.operand(range(5))
        sizes, axis = self.sizes(x), self.random.randint(0, x.rank)
        sizes.insert(axis, self.size(self.some_count(20_000 / max(x.count, 1))))
        return self.broadcasted(x, sizes, [axis])

    def remap(self) -> Tensor:
        """Reads through maps that are no permutation."""
        x = self.operand(range(1, 6))
        require(x.count)
        sizes, subscripts = [], []
        for axis, n in zip(x.axes, x.shape):
            count, subscript = self.random.choice([
                (n, axis), (n, axis), (n, f"{n - 1} - {axis}"), (2 * n, f"{axis} floordiv 2"),
                (2 * n, f"{axis} mod {n}"), ((n + 1) // 2, f"{axis} * 2"), (2, str(n // 2)),
            ])  # fmt: skip
            sizes.append(Size(count))
            subscripts.append(subscript)
        outs = [(self.empty(x.scalar, sizes), x.axes)]
        return self.generic(x.axes, [(x, subscripts)], outs, first, x.range)[0]

    def padded(self, x: Tensor, low: Sequence[Size], high: Sequence[Size]) -> Tensor:
        sizes = [self.total(three) for three in zip(low, self.sizes(x), high)]
        result = self.new(x.scalar, sizes, x.range | Range(1))
        value = self.constant(self.random.choice([0, 0, 1]), Type(x.scalar))
        varies = self.chance(0.15)

        def body(v: list[Value]) -> list[Value]:
            return [self.pattern(v, x.scalar, 1) if varies else value]

        opening = f"{result} = tensor.pad {x} low[{listed(low)}] high[{listed(high)}]"
        self.region([INDEX] * x.rank, body, "tensor", opening + " { ^bb0({}):")
        self.line(f"}} : {x.type} to {result.type}")
        return result

    def pad(self) -> Tensor:
        x = self.operand(range(1, 6))
        amounts = [self.size(self.random.choice([0, 0, 1, 2, 4])) for _ in range(2 * x.rank)]
        return self.padded(x, amounts[::2], amounts[1::2])

    def concat(self) -> Tensor:
        x = self.operand(range(1, 6))
        axis, parts = self.random.randrange(x.rank), [x]
        for _ in range(self.random.choice([1, 1, 2, 5])):
            count = self.random.choice([x.shape[axis], self.some_count(x.shape[axis])])
            parts.append(self.partner(x.scalar, [*x.shape[:axis], count, *x.shape[axis + 1 :]]))
        self.random.shuffle(parts)
        sizes, lengths = self.sizes(x), [self.sizes(part)[axis] for part in parts]
        sizes[axis] = self.total(lengths)
        if self.chance(0.3) and all(part.count for part in parts):
            result = self.empty(x.scalar, sizes)
            for i, part in enumerate(parts):
                offsets = [self.total(lengths[:i]) if k == axis else Size(0) for k in range(x.rank)]
                where = Slice(offsets, self.sizes(part), [Size(1)] * x.rank, self.sizes(part))
                result = self.updated(result, where, part)
            return result
        range_ = x.range | Range(max(part.range.bound for part in parts))
        text = f"tensor.concat dim({axis}) {listed(parts)} : ({types_of(parts)}) ->"
        return self.define(self.new(x.scalar, sizes, range_), text)

    def wrapped(self, number: Value, size: Size) -> Value:
        """Any integer, as a subscript below the size."""
        whole = self.cast("arith.index_castui", self.convert(number, "i16"), INDEX)
        return self.apply("arith.remui", whole, self.value_of(size))

    def gather(self) -> Tensor:
        x = self.operand(range(1, 5))
        axis, sizes = self.random.randrange(x.rank), self.sizes(x)
        require(x.shape[axis])
        shape = self.some_shape(self.random.randint(1, 2), 20_000 * x.shape[axis] / (x.count + 1))
        rows = self.partner(self.random.choice(["i32", "i64"]), shape)
        out = self.empty(x.scalar, [*sizes[:axis], *self.sizes(rows), *sizes[axis + 1 :]])

        def body(v: list[Value]) -> list[Value]:
            subscripts = [self.loop_index(i) for i in range(out.rank)]
            subscripts[axis : axis + rows.rank] = [self.wrapped(v[0], sizes[axis])]
            return [self.extract(x, subscripts)]

        ins = [(rows, out.axes[axis : axis + rows.rank])]
        return self.generic(out.axes, ins, [(out, out.axes)], body, x.range)[0]

    def shift(self) -> Tensor:
        """Overwrites a tensor with its own neighbours, which wrap around or stop at its end."""
        x = self.operand(range(1, 5))
        require(x.count)
        axis, sizes = self.random.randrange(x.rank), self.sizes(x)
        distance, wraps = self.value_of(self.size(self.random.randrange(4))), self.chance(0.5)

        def body(v: list[Value]) -> list[Value]:
            subscripts = [self.loop_index(i) for i in range(x.rank)]
            moved = self.apply("arith.addi", subscripts[axis], distance)
            if self.chance(0.3):
                moved = self.apply("arith.addi", moved, subscripts[0])
            end = self.value_of(sizes[axis])
            subscripts[axis] = self.apply("arith.remsi", moved, end) if wraps else moved
            if wraps:
                return [self.extract(x, subscripts)]
            inside = self.compare("slt", moved, end)
            element = self.op(f"scf.if {inside} -> {x.scalar} {{", Type(x.scalar))
            with self.scope():
                self.line(f"scf.yield {self.extract(x, subscripts)} : {x.scalar}")
            self.line(f"}} else {{ scf.yield {v[0]} : {x.scalar} }}")
            return [element]

        return self.generic(x.axes, [], [(x, x.axes)], body, x.range)[0]

    def pack(self) -> Tensor:
        """And perhaps unpack."""
        x = self.operand(range(1, 4))
        require(x.count)
        axes = self.random.sample(range(x.rank), self.random.randint(1, min(x.rank, 2)))
        tiles = [self.random.choice([1, 2, 3, 4, 8]) for _ in axes]
        order = self.random.sample(range(x.rank), x.rank)
        old = self.sizes(x)
        outer = list(old)
        for axis, tile in zip(axes, tiles):
            outer[axis] = self.computed(-(-x.shape[axis] // tile), f"s0 ceildiv {tile}", old[axis])
        out = self.empty(x.scalar, [*(outer[i] for i in order), *map(Size, tiles)])
        padding = f"padding_value({self.constant(1, Type(x.scalar))} : {x.scalar})"
        how = f"outer_dims_perm = {order} inner_dims_pos = {axes} inner_tiles = {tiles}"
        text = f"linalg.pack {x} {padding} {how} into {out} : {x.type} ->"
        result = self.define(self.like(out, x.range | Range(1)), text)
        if self.chance(0.5):
            return result
        if self.chance(0.5):
            result = self.insert(result)
        out = self.empty(x.scalar, old)
        text = f"linalg.unpack {result} {how} into {out} : {result.type} ->"
        return self.define(self.like(out, result.range), text)
