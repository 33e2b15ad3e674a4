"""Random ways for tensors to travel: through loops, branches, calls, globals and memrefs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from emitter import INDEX, Type, Value, names
from tensor_layers import NUMBERS, Layers
from tensor_sources import Number, dense
from tensor_views import Slice, dynamic_in, first
from tensors import Range, Size, Tensor, all_typed, arith, listed, require, types_of

CARRIED = Range(16)  # of all that a loop carries or a global holds


def mentioned(lines: Sequence[str]) -> set[str]:
    return set(re.findall(r"%v\d+", "\n".join(lines)))


def parameters(values: Sequence[Tensor | Number]) -> str:
    return listed([f"{value.name}: {value.type}" for value in values])


def call(function: str, operands: Sequence[Tensor | Number], results: Sequence[Tensor]) -> str:
    given, types = listed([x.name for x in operands]), listed([x.type for x in operands])
    text = f"func.call {function}({given}) : ({types}) -> ({types_of(results)})"
    return f"{listed(results)} = {text}" if results else text


def function(
    name: str, operands: Sequence[Tensor | Number], lines: Sequence[str], results: Sequence[Tensor]
) -> str:
    header = f"func.func {name}({parameters(operands)}) -> ({types_of(results)}) {{"
    return "\n".join([header, *lines, f"    return {all_typed(results) if results else ''}", "}"])


class Flows(Layers):
    may_overlap = (
        True  # whether an op may write what it reads elsewhere, which upstream leaves open
    )

    @contextmanager
    def inside(self, opening: str, *arguments: Tensor) -> Iterator[None]:
        self.line(opening)
        outer = self.tensors
        self.tensors = [*outer, *arguments]
        with self.scope():
            yield
        self.tensors = outer

    def carried(self, x: Tensor | None = None) -> Tensor:
        x = self.bounded(x or self.operand(range(1, 5), NUMBERS, is_exact=True), CARRIED.bound)
        return replace(x, range=CARRIED)

    def varied(self, x: Tensor) -> Tensor:
        """Another tensor with the type and range of x, which is carried."""
        y = x
        for _ in range(self.random.randint(1, 2)):
            kind = self.random.randrange(6)
            if kind == 0:
                y = self.insert_slice(y)
            elif kind == 1:
                y = self.insert(y)
            elif kind == 2:
                sizes = dict(zip(y.axes, self.sizes(y)))
                sizes["n"] = sizes[y.axes[-1]]
                subscripts = [y.axes, y.axes[-1] + "n", y.axes[:-1] + "n"]
                y = self.sum_of_products(y, subscripts, sizes, "contract MAPS")
            elif kind == 3 and y.count:
                tops = self.reduced(y := self.bounded(y, 50), self.some_axes(y.rank, 1), "max")
                op, range_ = arith("sub", y.scalar), y.range + y.range
                y = self.mapped(y, [tops], y.scalar, range_, partial(self.apply, op))
            else:
                y = self.binary(y)
        y = self.converted(self.carried(y), x.scalar)
        return self.retyped(self.carried(y), x.is_dynamic)

    # Loops and branches.

    def trips(self) -> Value:
        return self.value_of(self.size(self.random.choice([0, 1, 2, 3, 3])))

    def for_loop(self) -> list[Tensor]:
        """It may carry two tensors, and swap them."""
        starts = [x := self.carried()]
        if self.chance(0.4):
            starts.append(self.carried(self.retyped(self.partner(x.scalar, x.shape), x.is_dynamic)))
        inner, results = [self.like(x) for _ in starts], [self.like(x) for _ in starts]
        bounds = f"{self.fresh(INDEX)} = {self.index(0)} to {self.trips()} step {self.index(1)}"
        pairs = listed([f"{each} = {start}" for each, start in zip(inner, starts)])
        opening = f"scf.for {bounds} iter_args({pairs}) -> ({types_of(results)}) {{"
        with self.inside(f"{listed(results)} = {opening}", *inner):
            yielded = [self.varied(inner[-1]), *inner[:-1]]
            self.line(f"scf.yield {all_typed(yielded)}")
        self.line("}")
        return results

    def tile_loop(self) -> Tensor:
        """Works on a few rows at a time, in an scf.for or an scf.forall."""
        x = self.carried()
        require(x.count)
        axis = self.random.randrange(x.rank)
        tile = -(-x.shape[axis] // self.random.randint(1, 3))
        size = self.sizes(x)[axis]
        end, counter, whole, result = (
            self.value_of(size),
            self.fresh(INDEX),
            self.like(x),
            self.like(x),
        )
        is_parallel = self.chance(0.5)
        opening = (
            f"scf.forall ({counter}) = (0) to ({size}) step ({tile}) shared_outs"
            if is_parallel
            else f"scf.for {counter} = {self.index(0)} to {end} step {self.index(tile)} iter_args"
        )
        with self.inside(f"{result} = {opening}({whole} = {x}) -> ({x.type}) {{"):
            rows = Size(tile)
            if x.shape[axis] % tile:
                least = f"affine_map<(i)[n] -> ({tile}, n - i)>({counter})[{end}]"
                rows = Size(tile, self.op(f"affine.min {least}", INDEX))
            where = self.row_of(x, axis, counter, rows)
            part = self.sliced(self.random.choice([x, whole]), where)
            part = self.carried(self.binary(part) if rows.value is None else self.doubled(part))
            if is_parallel:
                part = self.retyped(part, dynamic_in(where.kept))
                text = f"{part} into {whole}{where} : {part.type} into {x.type}"
                self.line(f"scf.forall.in_parallel {{ tensor.parallel_insert_slice {text} }}")
            else:
                self.line(f"scf.yield {self.updated(whole, where, part).typed}")
        self.line("}")
        return result

    def doubled(self, x: Tensor) -> Tensor:
        text = f"{arith('add', x.scalar)} {x}, {x} :"
        return self.define(self.like(x, x.range + x.range), text)

    def goes_on(self, counter: Value, x: Tensor) -> Value:
        condition = self.compare("slt", counter, self.trips())
        if x.count and self.chance(0.5):
            is_positive = self.convert(self.extract(x, self.some_subscripts(x)), "i1")
            return self.apply("arith.andi", condition, is_positive)
        return condition

    def while_loop(self) -> Tensor:
        x = self.carried()
        before, after, result = self.like(x), self.like(x), self.like(x)
        i, j, types = self.fresh(INDEX), self.fresh(INDEX), f"index, {x.type}"
        opening = f"scf.while ({i} = {self.index(0)}, {before} = {x}) : ({types}) -> ({types}) {{"
        with self.inside(f"{self.fresh(INDEX)}, {result} = {opening}"):
            self.line(f"scf.condition({self.goes_on(i, before)}) {i}, {before} : {types}")
        with self.inside(f"}} do {{ ^bb0({j}: index, {after}: {x.type}):", after):
            self.line(f"scf.yield {self.apply('arith.addi', j, 1)}, {self.varied(after)} : {types}")
        self.line("}")
        return result

    def branch(self) -> Tensor:
        x = self.carried()
        result = self.like(x)
        for opening in (f"{result} = scf.if {self.some_condition()} -> {x.type} {{", "} else {"):
            with self.inside(opening):
                self.line(f"scf.yield {(self.varied(x) if self.chance(0.7) else x).typed}")
        self.line("}")
        return result

    # Calls.

    def calls(self, body: Callable[[str], list[Tensor]], times: int) -> list[Tensor]:
        """Makes a function, which takes whatever its body uses. The body is told its name."""
        name, outer = self.symbol("callee"), (self.lines, self.tensors, self.takes_tensors)
        self.lines, self.tensors = [], list(self.tensors)
        results = body(name)
        lines, used = self.lines, mentioned([*self.lines, listed(results)])
        self.lines, self.tensors, self.takes_tensors = outer
        operands = [x for x in [*self.tensors, *self.arguments] if x.name in used]
        self.declarations.append(function(f"private {name}", operands, lines, results))
        returned = []
        for _ in range(times):
            self.line(call(name, operands, copies := [self.like(x) for x in results]))
            returned += copies
        return returned

    def plain_call(self) -> list[Tensor]:
        """It may return its argument, or one tensor twice."""

        def body(_: str) -> list[Tensor]:
            y = self.varied(x := self.carried())
            return self.random.choice([[y], [y, x], [y, y]])

        return self.calls(body, 1)

    def unstructured_loop(self) -> list[Tensor]:
        def body(_: str) -> list[Tensor]:
            x = self.carried()
            inner, counter = self.like(x), self.fresh(INDEX)
            self.line(f"cf.br ^head({self.index(0)}, {x} : index, {x.type})")
            self.line(f"^head({counter}: index, {inner}: {x.type}):")
            self.line(f"cf.cond_br {self.goes_on(counter, inner)}, ^body, ^end")
            with self.inside("^body:", inner):
                following = self.apply("arith.addi", counter, 1)
                self.line(f"cf.br ^head({following}, {self.varied(inner)} : index, {x.type})")
            self.line("^end:")
            return [inner]

        return self.calls(body, 1)

    def recursion(self) -> Tensor:
        """No compiler can inline this, so it passes tensors as a whole program's entry does."""
        x = self.carried()
        name, inner, depth = self.symbol("recursive"), self.like(x), self.fresh(INDEX)
        outer, first_argument = (self.lines, self.tensors), len(self.arguments)
        self.lines, self.tensors = [], [inner]
        y, result = self.varied(inner), self.like(x)
        others = self.arguments[first_argument:]

        def operands(value: Value, tensor: Tensor) -> list[Tensor | Number]:
            return [Number(value.name, "index", 0), tensor, *others]

        with self.inside(f"{result} = scf.if {self.convert(depth, 'i1')} -> {x.type} {{"):
            deeper = self.like(x)
            self.line(call(name, operands(self.apply("arith.subi", depth, 1), y), [deeper]))
            self.line(f"scf.yield {deeper.typed}")
        self.line(f"}} else {{ scf.yield {self.random.choice([y, inner]).typed} }}")
        text = function(f"private {name}", operands(depth, inner), self.lines, [result])
        self.declarations.append(text)
        self.lines, self.tensors = outer
        self.line(call(name, operands(self.trips(), x), [result := self.like(x)]))
        return result

    def state(self) -> list[Tensor]:
        """A function that updates a mutable global, and is called more than once."""
        scalar = self.random.choice(["f32", "f16", "i32"])
        shape = self.some_shape(self.random.randint(1, 3), 4096)
        x, name = self.new(scalar, [Size(n) for n in shape], CARRIED), self.symbol("state")
        self.declarations.append(
            f"ml_program.global private mutable {name}({dense(x, self.seed)}) : {x.type}"
        )

        def body(_: str) -> list[Tensor]:
            if self.chance(0.5):
                self.tensors, self.takes_tensors = [], False
            old = self.define(self.like(x), f"ml_program.global_load {name} :")
            new = self.carried(self.insert_slice(old)) if self.chance(0.4) else self.varied(old)
            self.line(f"ml_program.global_store {name} = {self.retyped(new, x.is_dynamic).typed}")
            again = self.define(self.like(x), f"ml_program.global_load {name} :")
            seen = self.random.choice([old, new, again])
            return [seen if self.chance(0.4) else self.binary(seen)]

        return self.calls(body, self.random.randint(2, 3))

    # Memrefs.

    def interleaved_halves(self, x: Tensor) -> list[Tensor]:
        """Two views of a new memref, with the sizes of x and no element in common."""
        sizes, axis = self.sizes(x), self.random.randrange(x.rank)
        wide = list(sizes)
        wide[axis] = self.computed(2 * x.shape[axis], "s0 * 2", sizes[axis])
        whole = replace(self.new(x.scalar, wide, x.range), layout="")
        self.define(whole, f"memref.alloc({names([n.value for n in wide if n.value])}) :")
        step, views = self.random.choice([1, 2]), []
        for start in (Size(0), Size(1) if step == 2 else sizes[axis]):
            offsets = [start if i == axis else Size(0) for i in range(x.rank)]
            steps = [Size(step if i == axis else 1) for i in range(x.rank)]
            strides: list[int | None] = [1]
            for size in wide[:0:-1]:
                strides.insert(0, None if size.value or not strides[0] else strides[0] * size.count)
            unit = strides[axis]
            offset = (
                0 if start == Size(0) else start.count * unit if unit and not start.value else "?"
            )
            shown = [stride * each.count if stride else "?" for stride, each in zip(strides, steps)]
            view = replace(self.like(x), layout=f", strided<[{listed(shown)}], offset: {offset}>")
            where = Slice(offsets, sizes, steps, sizes)
            views.append(self.define(view, f"memref.subview {whole}{where} : {whole.type} to"))
        return views

    def on_memrefs(self) -> list[Tensor]:
        x = self.carried()
        require(x.count)
        p, q = self.random.sample(self.interleaved_halves(x), 2)
        types = f"({x.type}, {p.type}) -> ()"
        self.line(f"bufferization.materialize_in_destination {x} in writable {p} : {types}")
        three = self.constant(3, Type(x.scalar))
        self.line(f"linalg.fill ins({three} : {x.scalar}) outs({q.typed})")
        bound, larger = CARRIED.bound, arith("max", x.scalar)
        for _ in range(self.random.randint(1, 3)):
            p, q = self.random.sample([p, q], 2)
            kind = self.random.randrange(5)
            if kind == 0:
                self.line(f"linalg.copy ins({p.typed}) outs({q.typed})")
            elif kind == 1:
                self.line(f"linalg.add ins({all_typed([p, q])}) outs({q.typed})")
            elif kind == 2:
                self.line(f"memref.store {three}, {q}[{names(self.some_subscripts(x))}] : {q.type}")
            elif kind == 3:
                reversed_ = [f"{x.shape[0] - 1} - a", *x.axes[1:]]
                source = q if self.chance(0.5) and self.may_overlap else p
                self.generic(x.axes, [(source, reversed_)], [(q, x.axes)], first)
            else:
                axes = self.some_axes(x.rank, 1)
                corner = ["0" if i in axes else axis for i, axis in enumerate(x.axes)]
                self.generic(
                    x.axes, [(p, x.axes)], [(q, corner)], lambda v: [self.apply(larger, *v)]
                )
            bound *= 2
        return [self.snapshot(view, Range(bound).rounded(x.scalar)) for view in (p, q)]

    def snapshot(self, view: Tensor, range_: Range) -> Tensor:
        copy = replace(self.like(view), layout="")
        values = names([size.value for size in self.sizes(view) if size.value])
        self.define(copy, f"memref.alloc({values}) :")
        self.line(f"memref.copy {view}, {copy} : {view.type} to {copy.type}")
        result = replace(self.like(view, range_), layout=None)
        return self.define(result, f"bufferization.to_tensor {copy} restrict : {copy.type} to")
