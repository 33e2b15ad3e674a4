"""Random ops that compute: elementwise ones, contractions, convolutions and reductions."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

from emitter import Type, Value
from tensor_sources import SCALARS
from tensor_views import Views
from tensors import (
    AXES,
    WHOLE,
    Access,
    Range,
    Size,
    Tensor,
    all_typed,
    arith,
    indexing_maps,
    require,
)

NUMBERS = [scalar for scalar in SCALARS if scalar != "i1"]
MOST_POINTS = 600_000
ULP = 2**-23

# Upper case is the window along an axis.
CONTRACTIONS = {
    "dot": "k,k,", "matvec": "mk,k,m", "vecmat": "k,kn,n", "matmul": "mk,kn,mn",
    "batch_matmul": "bmk,bkn,bmn", "batch_matvec": "bmk,bk,bm", "batch_vecmat": "bk,bkn,bn",
    "batch_reduce_matmul": "bmk,bkn,mn", "mmt4d": "mkxz,nkyz,mnxy",
}  # fmt: skip
CONVOLUTIONS = {
    "conv_1d_nwc_wcf": "nwc,Wcf,nwf", "conv_1d_ncw_fcw": "ncw,fcW,nfw",
    "conv_2d_nhwc_hwcf": "nhwc,HWcf,nhwf", "conv_2d_nhwc_fhwc": "nhwc,fHWc,nhwf",
    "conv_2d_nchw_fchw": "nchw,fcHW,nfhw", "conv_2d_ngchw_fgchw": "ngchw,fgcHW,ngfhw",
    "conv_2d_ngchw_gfchw": "ngchw,gfcHW,ngfhw", "conv_2d_nhwgc_gfhwc": "nhwgc,gfHWc,nhwgf",
    "conv_3d_ndhwc_dhwcf": "ndhwc,DHWcf,ndhwf", "conv_3d_ncdhw_fcdhw": "ncdhw,fcDHW,nfdhw",
    "depthwise_conv_1d_nwc_wc": "nwc,Wc,nwc", "depthwise_conv_2d_nhwc_hwc": "nhwc,HWc,nhwc",
    "depthwise_conv_2d_nchw_chw": "nchw,cHW,nchw", "depthwise_conv_2d_nhwc_hwcm": "nhwc,HWcm,nhwcm",
    "pooling_nhwc_sum": "nhwc,HW,nhwc", "pooling_nhwc_max": "nhwc,HW,nhwc",
    "pooling_nhwc_min": "nhwc,HW,nhwc", "pooling_nchw_sum": "nchw,HW,nchw",
    "pooling_nchw_max": "nchw,HW,nchw", "pooling_nwc_max": "nwc,W,nwc",
}  # fmt: skip
WIDER = {"f16": "f32", "bf16": "f32", "i8": "i32", "i16": "i32", "i32": "i64"}


def without(axes: str, reduced: Sequence[int]) -> str:
    return "".join(axis for i, axis in enumerate(axes) if i not in reduced)


class Layers(Views):
    # Elementwise.

    def binary(self, x: Tensor | None = None) -> Tensor:
        x = x or self.operand(scalars=NUMBERS)
        name = self.random.choice(["add", "add", "sub", "mul", "max", "min"])
        whole = WHOLE.get(x.scalar, math.inf)
        limit = {"add": whole / 2, "sub": whole / 2, "mul": math.sqrt(whole)}.get(name, whole)
        x, op = self.bounded(x, limit), arith(name, x.scalar)
        form = self.random.choice(["broadcast", "broadcast", "arith", "named", "map", "in place"])
        axes = list(range(x.rank))
        if form == "broadcast":
            axes = self.some_axes(x.rank)
            if self.chance(0.3):
                self.random.shuffle(axes)
        y = self.partner(x.scalar, [x.shape[i] for i in axes], 4 if x.range.error else limit)
        ranges = {"mul": x.range * y.range, "max": x.range | y.range, "min": x.range | y.range}
        range_ = ranges.get(name, x.range + y.range).rounded(x.scalar)
        if form == "broadcast":
            others = [(y, [AXES[i] for i in axes])]
            return self.mapped(x, others, x.scalar, range_, partial(self.apply, op))
        if form == "in place":
            ins, outs = [(y, x.axes)], [(x, x.axes)]
            return self.generic(x.axes, ins, outs, lambda v: [self.apply(op, v[1], v[0])], range_)[
                0
            ]
        y, result = self.retyped(y, x.is_dynamic), self.like(x, range_)
        if form == "arith":
            return self.define(result, f"{op} {x}, {y} :")
        out = x if self.chance(0.3) else self.empty(x.scalar, self.sizes(x))
        operands = f"ins({all_typed([x, y])}) outs({out.typed})"
        if form == "map":
            self.line(f"{result} = linalg.map {{ {op} }} {operands}")
            return result
        kind = f"{name}_signed" if name in ("max", "min") else name
        if self.chance(0.5):
            name = f"elementwise kind=#linalg.elementwise_kind<{kind}>"
        return self.define(result, f"linalg.{name} {operands} ->")

    def choice(self) -> Tensor:
        x = self.operand()
        y, axes = self.partner(x.scalar, x.shape), self.some_axes(x.rank)
        if self.chance(0.2):
            y = self.retyped(y, x.is_dynamic)
            text = f"arith.select {self.some_condition()}, {x}, {y} :"
            return self.define(self.like(x, x.range | y.range), text)
        mask = self.partner("i1", [x.shape[i] for i in axes])
        others = [(y, x.axes), (mask, [AXES[i] for i in axes])]
        range_ = x.range | y.range
        return self.mapped(x, others, x.scalar, range_, lambda a, b, c: self.select(c, a, b))

    def comparison(self) -> Tensor:
        x = self.operand(is_exact=True)
        y = self.retyped(self.partner(x.scalar, x.shape), x.is_dynamic)
        op = "arith.cmpf o" if x.is_float else "arith.cmpi s"
        result = self.like(x, Range(1), "i1")
        self.line(f"{result} = {op}{self.random.choice(['lt', 'ge'])}, {x}, {y.typed}")
        return result

    def conversion(self) -> Tensor:
        x = self.operand()
        scalars = [scalar for scalar in SCALARS if scalar != x.scalar]
        return self.converted(x, self.random.choices(scalars, [SCALARS[s] for s in scalars])[0])

    def two_results(self) -> list[Tensor]:
        """One depends on the place, and the other is written in another order."""
        x = self.bounded(self.operand(range(1, 5), NUMBERS), 100)
        order, sizes = self.random.sample(range(x.rank), x.rank), self.sizes(x)
        outs: list[Access] = [
            (self.empty(x.scalar, sizes), x.axes),
            (self.empty("f32", [sizes[i] for i in order]), [AXES[i] for i in order]),
        ]

        def body(v: list[Value]) -> list[Value]:
            term = self.pattern([self.loop_index(i) for i in range(x.rank)], x.scalar, 6)
            return [self.apply(arith("add", x.scalar), v[0], term), self.convert(v[0], "f32")]

        range_ = (x.range + Range(6)).rounded(x.scalar)
        return self.generic(x.axes, [(x, x.axes)], outs, body, range_, x.range)

    def activation(self) -> Tensor:
        """Each function's slope is at most 2."""
        x = self.bounded(self.operand(scalars=["f32", "f16"]), 1000)
        name = self.random.choice(["tanh", "erf", "sigmoid", "root"])

        def function(v: Value) -> Value:
            one = self.constant(1, v.type)
            if name == "root":
                return self.apply(
                    "math.rsqrt", self.apply("arith.addf", self.apply("math.absf", v), one)
                )
            if name == "sigmoid":
                v = self.apply("arith.minimumf", self.apply("arith.negf", v), 8)
                return self.apply(
                    "arith.divf", one, self.apply("arith.addf", self.apply("math.exp", v), one)
                )
            return self.apply(f"math.{name}", v)

        range_ = Range(1, 2 * x.range.error + 32 * ULP).rounded(x.scalar, 4)
        if name in ("tanh", "erf") and self.chance(0.5):
            return self.define(self.like(x, range_), f"math.{name} {x} :")
        return self.mapped(x, [], x.scalar, range_, function)

    # Contractions and convolutions.

    def accumulator(self, scalar: str, sizes: Sequence[Size]) -> Tensor:
        kind, shape = self.random.random(), [size.count for size in sizes]
        if kind < 0.6:
            return self.zeros(scalar, sizes)
        if kind < 0.8 and len(sizes) > 1:
            axis = self.random.randrange(len(sizes))
            others = [i for i in range(len(sizes)) if i != axis]
            return self.broadcasted(self.partner(scalar, [shape[axis]], 8), sizes, others)
        return self.partner(scalar, shape, 8)

    def sum_of_products(
        self, x: Tensor, subscripts: Sequence[Sequence[str]], sizes: dict[str, Size], op: str | None
    ) -> Tensor:
        """Makes the other operand, and sizes for the loops that lack them. No op: a generic."""
        loops = "".join(dict.fromkeys([*subscripts[2], *sizes, *subscripts[1]]))
        for loop in loops:
            if loop not in sizes:
                points = math.prod(max(size.count, 1) for size in sizes.values())
                sizes[loop] = self.size(self.some_count(self.scale * MOST_POINTS / points))
        require(math.prod(size.count for size in sizes.values()) <= self.scale * MOST_POINTS)
        terms = math.prod(sizes[loop].count for loop in loops if loop not in subscripts[2])
        scalar = x.scalar
        if self.chance(0.7) and scalar != "i32" or self.chance(0.1):
            scalar = "f32" if scalar == "i8" and self.chance(0.2) else WIDER.get(scalar, scalar)
        room = (WHOLE.get(scalar, math.inf) - 8) / max(terms, 1)
        x = self.bounded(x, room / 3 if room > 9 else 1)
        limit = 3 if x.range.error else room / max(x.range.bound, 1)
        y = self.partner(x.scalar, [sizes[loop].count for loop in subscripts[1]], limit)
        out = self.accumulator(scalar, [sizes[loop] for loop in subscripts[2]])
        range_ = (x.range * y.range * Range(terms) + out.range).rounded(scalar, terms + 1)
        accesses = list(zip([x, y, out], subscripts))
        if op is None:

            def body(v: list[Value]) -> list[Value]:
                factors = [self.convert(factor, scalar) for factor in v[:2]]
                product = self.apply(arith("mul", scalar), *factors)
                return [self.apply(arith("add", scalar), *self.random.sample([v[2], product], 2))]

            order = "".join(self.random.sample(loops, len(loops))) if self.chance(0.3) else loops
            return self.generic(order, accesses[:2], accesses[2:], body, range_)[0]
        op = op.replace("MAPS", indexing_maps(loops, accesses))
        if op == "matmul" and scalar == "i32" and x.scalar == "i8" and self.chance(0.5):
            op += " {cast = #linalg.type_fn<cast_unsigned>}"
            range_ = (Range(255 * 255 * terms) + out.range).rounded(scalar)
        text = f"linalg.{op} ins({all_typed([x, y])}) outs({out.typed}) ->"
        return self.define(self.like(out, range_), text)

    def contraction(self) -> Tensor:
        x = self.operand(range(1, 5), NUMBERS) if self.chance(0.5) else self.operand([2], NUMBERS)
        name = self.random.choice([k for k, v in CONTRACTIONS.items() if v.index(",") == x.rank])
        name = "matmul" if x.rank == 2 and self.chance(0.6) else name
        subscripts, op = CONTRACTIONS[name].split(","), name if self.chance(0.8) else None
        if name in ("matmul", "batch_matmul") and self.chance(0.3):
            for i in self.random.choice([[0], [1], [0, 1]]):
                subscripts[i] = subscripts[i][:-2] + subscripts[i][:-3:-1]
            op = f"{name} MAPS"
        elif self.chance(0.25):
            reduced = self.some_axes(x.rank, 1)
            shared = [a for i, a in enumerate(x.axes) if i in reduced or self.chance(0.3)]
            both = [[*shared, "n"], [*without(x.axes, reduced), "n"]]
            subscripts = [x.axes, *("".join(self.random.sample(s, len(s))) for s in both)]
            op = self.random.choice(["contract MAPS", None])
        return self.sum_of_products(x, subscripts, dict(zip(subscripts[0], self.sizes(x))), op)

    def convolution(self) -> Tensor:
        x = self.operand([3, 4, 5] if self.chance(0.4) else [4], NUMBERS)
        name = self.random.choice([k for k, v in CONVOLUTIONS.items() if v.index(",") == x.rank])
        layout, window, result = CONVOLUTIONS[name].split(",")
        spatial = [axis for axis in layout if axis.upper() in window]
        if self.chance(0.5):
            amounts = [Size(self.random.randint(1, 2) * (axis in spatial)) for axis in layout]
            x = self.padded(x, amounts, amounts)
        require(x.count)
        sizes, subscripts = dict(zip(layout, self.sizes(x))), list(layout)
        strides, dilations = [], []
        for axis in spatial:
            n, stride, dilation = sizes[axis], *self.random.choices([1, 2, 3], [6, 3, 1], k=2)
            width = min(self.random.choice([1, 2, 3, 3, 3, 5]), (n.count - 1) // dilation + 1)
            reach = (width - 1) * dilation + 1
            count = (n.count - reach) // stride + 1
            sizes[axis] = self.computed(count, f"(s0 - {reach}) floordiv {stride} + 1", n)
            sizes[axis.upper()] = Size(width)
            subscripts[layout.index(axis)] = f"{axis} * {stride} + {axis.upper()} * {dilation}"
            strides.append(stride)
            dilations.append(dilation)
        type_ = f"tensor<{len(spatial)}xi64>"
        op = f"{name} {{strides = dense<{strides}> : {type_}"
        op += f", dilations = dense<{dilations}> : {type_}}}"
        if not name.startswith("pooling"):
            named = op if self.chance(0.85) else None
            return self.sum_of_products(x, [subscripts, window, result], sizes, named)
        shape = self.empty(x.scalar, [sizes[axis] for axis in window])
        terms = shape.count if name.endswith("sum") else 1
        x = self.bounded(x, (WHOLE.get(x.scalar, math.inf) - 8) / terms)
        out = self.accumulator(x.scalar, [sizes[axis] for axis in result])
        if x.is_float and name.endswith("max") and self.chance(0.7):
            out = self.filled(self.minus_infinity(x.scalar), [sizes[axis] for axis in result], 0)
        range_ = (x.range * Range(terms) + out.range).rounded(x.scalar, terms)
        text = f"linalg.{op} ins({all_typed([x, shape])}) outs({out.typed}) ->"
        return self.define(self.like(out, range_), text)

    # Reductions.

    def reduced(self, x: Tensor, axes: list[int], name: str, keeps_axes: bool = False) -> Access:
        """From the neutral element. Returns how to read the result beside x."""
        terms = math.prod(x.shape[i] for i in axes)
        sizes = [Size(1) if i in axes else size for i, size in enumerate(self.sizes(x))]
        subscripts = ["0" if i in axes else axis for i, axis in enumerate(x.axes)]
        if not keeps_axes:
            sizes = [size for i, size in enumerate(sizes) if i not in axes]
            subscripts = list(without(x.axes, axes))
        is_endless = name == "max" and x.is_float and terms
        start = self.minus_infinity(x.scalar) if is_endless else self.constant(0, Type(x.scalar))
        out, op = self.filled(start, sizes, 0), arith(name, x.scalar)
        range_ = (x.range * Range(terms)).rounded(x.scalar, terms) if name == "add" else x.range
        if keeps_axes or self.chance(0.5):
            ins, outs = [(x, x.axes)], [(out, subscripts)]
            return self.generic(x.axes, ins, outs, lambda v: [self.apply(op, *v)], range_)[
                0
            ], subscripts
        result = self.like(out, range_)
        operands = f"ins({x.typed}) outs({out.typed})"
        self.line(f"{result} = linalg.reduce {{ {op} }} {operands} dimensions = {axes}")
        return result, subscripts

    def summable(self, x: Tensor, axes: list[int]) -> Tensor:
        terms = max(math.prod(x.shape[i] for i in axes), 1)
        return self.bounded(x, (WHOLE.get(x.scalar, math.inf) - 8) / terms)

    def reduction(self) -> Tensor:
        x = self.operand(range(1, 6), NUMBERS)
        axes = self.some_axes(x.rank, 1)
        name = self.random.choice(["add", "add", "add", "max", "min"])
        x = self.summable(x, axes) if name == "add" else x
        return self.reduced(x, axes, name, self.chance(0.3))[0]

    def several_reductions(self) -> list[Tensor]:
        """In one op, from any start."""
        x = self.operand(range(1, 6), is_exact=True)
        axes = self.some_axes(x.rank, 1)
        x, kept = self.summable(x, axes), without(x.axes, axes)
        terms = math.prod(x.shape[i] for i in axes)
        choices = [arith(name, x.scalar) for name in ("add", "max", "min")]
        choices += [] if x.is_float else ["arith.andi", "arith.ori", "arith.xori", "arith.muli"]
        ops = self.random.sample(choices, self.random.randint(1, 3))
        sizes = [size for i, size in enumerate(self.sizes(x)) if i not in axes]
        outs = [(self.accumulator(x.scalar, sizes), kept) for _ in ops]
        bound = x.range.bound * max(terms, 1) + 8 if x.is_float else math.inf
        ranges = [Range(bound).rounded(x.scalar)] * len(ops)

        def body(v: list[Value]) -> list[Value]:
            return [self.apply(op, v[0], total) for op, total in zip(ops, v[1:])]

        return self.generic(x.axes, [(x, x.axes)], outs, body, *ranges)

    def digest(self) -> Tensor:
        """Its body is neither associative nor commutative, so the order of its loops counts."""
        x = self.operand(range(1, 5), ["i32", "i8"])
        axes = self.some_axes(x.rank, 1)
        require(math.prod(x.shape[i] for i in axes) <= 4096)
        sizes = [size for i, size in enumerate(self.sizes(x)) if i not in axes]
        outs = [(self.accumulator(x.scalar, sizes), without(x.axes, axes))]

        def body(v: list[Value]) -> list[Value]:
            return [self.apply("arith.subi", v[0], self.apply("arith.muli", v[1], 3))]

        range_ = Range(math.inf).rounded(x.scalar)
        return self.generic(x.axes, [(x, x.axes)], outs, body, range_)[0]

    def recentred(self) -> Tensor:
        """A reduction from any start, and its operand less that. The host may pass it on."""
        x = self.operand(range(1, 5), NUMBERS, is_exact=True)
        axes = self.some_axes(x.rank, 1)
        x, kept = self.bounded(self.summable(x, axes), 8), without(x.axes, axes)
        sizes = [size for i, size in enumerate(self.sizes(x)) if i not in axes]
        start, add = self.accumulator(x.scalar, sizes), arith("add", x.scalar)
        terms = math.prod(x.shape[i] for i in axes)
        range_ = (x.range * Range(terms + 1) + start.range).rounded(x.scalar)
        ins, outs = [(x, x.axes)], [(start, kept)]
        sums = self.generic(x.axes, ins, outs, lambda v: [self.apply(add, *v)], range_)[0]
        subtract = partial(self.apply, arith("sub", x.scalar))
        if kept or self.chance(0.3):
            return self.mapped(x, [(sums, kept)], x.scalar, range_, subtract)
        total = self.extract(sums, [])
        return self.mapped(x, [], x.scalar, range_, lambda v: subtract(v, total))

    def argmax(self) -> list[Tensor]:
        """Among equals the first wins, as front ends expect of this form."""
        x = self.operand(range(1, 5), NUMBERS, is_exact=True)
        axis, scalar = self.random.randrange(x.rank), self.random.choice(["i32", "i64"])
        require(x.shape[axis])
        sizes = [size for i, size in enumerate(self.sizes(x)) if i != axis]
        start = self.minus_infinity(x.scalar) if x.is_float else self.constant(-100, Type(x.scalar))
        kept = without(x.axes, [axis])
        outs = [(self.filled(start, sizes, 0), kept), (self.zeros(scalar, sizes), kept)]
        selects = self.chance(0.5)

        def body(v: list[Value]) -> list[Value]:
            place = self.cast("arith.index_cast", self.loop_index(axis), Type(scalar))
            wins = self.compare("ogt" if x.is_float else "sgt", v[0], v[1])
            best = (
                self.select(wins, *v[:2]) if selects else self.apply(arith("max", x.scalar), *v[:2])
            )
            return [best, self.select(wins, place, v[2])]

        ranges = x.range | Range(0 if x.is_float else 100), Range(x.shape[axis])
        return self.generic(x.axes, [(x, x.axes)], outs, body, *ranges)

    # Reductions whose results are spread back over their operand.

    def softmax_of(self, x: Tensor, axis: int) -> Tensor:
        """Of exact f32s, whole or not. The error is also a bound on a row's errors together."""
        range_, keeps_axes = Range(1, (x.shape[axis] + 64) * ULP), self.chance(0.5)
        if self.chance(0.3):
            out = self.empty("f32", self.sizes(x))
            text = f"linalg.softmax dimension({axis}) ins({x.typed}) outs({out.typed}) ->"
            return self.define(self.like(x, range_), text)
        powers = self.mapped(
            x, [self.reduced(x, [axis], "max", keeps_axes)], "f32", Range(1),
            lambda v, top: self.apply("math.exp", self.apply("arith.subf", v, top)),
        )  # fmt: skip
        totals = self.reduced(powers, [axis], "add", keeps_axes)
        return self.mapped(powers, [totals], "f32", range_, partial(self.apply, "arith.divf"))

    def softmax(self) -> Tensor:
        x = self.bounded(self.operand(range(1, 5), ["f32", "f16"], is_exact=True), 2000)
        axis = self.random.choice([x.rank - 1, self.random.randrange(x.rank)])
        return self.converted(self.softmax_of(self.converted(x, "f32"), axis), x.scalar)

    def normalization(self) -> list[Tensor]:
        """A layer norm, perhaps with its mean, or an RMS norm."""
        given = self.bounded(self.operand(range(1, 5), ["f32", "f16"], is_exact=True), 8)
        x, keeps_axes = self.converted(given, "f32"), self.chance(0.5)
        axes = self.random.choice([[x.rank - 1], self.some_axes(x.rank, 1)])
        terms, bound = math.prod(x.shape[i] for i in axes), 2 * x.range.bound
        require(terms)

        def mean(y: Tensor) -> Access:
            total, subscripts = self.reduced(y, axes, "add", keeps_axes)
            range_ = Range(y.range.bound, 4 * y.range.bound * ULP)
            result = self.mapped(
                total, [], "f32", range_, lambda v: self.apply("arith.divf", v, terms)
            )
            return result, subscripts

        def scaled(v: Value, variance: Value) -> Value:
            scale = self.apply("math.rsqrt", self.apply("arith.addf", variance, 1))
            return self.apply("arith.mulf", v, scale)

        results = []
        if self.chance(0.7):
            means = mean(x)
            x = self.mapped(x, [means], "f32", Range(bound), partial(self.apply, "arith.subf"))
            results = [means[0]] if self.chance(0.3) else []
        squares = self.mapped(
            x, [], "f32", Range(bound**2), lambda v: self.apply("arith.mulf", v, v)
        )
        range_ = Range(bound, bound * (terms + 64 + 8 * bound) * ULP)
        result = self.mapped(x, [mean(squares)], "f32", range_, scaled)
        return [*results, self.converted(result, given.scalar)]

    def attention(self) -> Tensor:
        """The scores are exact in any format, since their scale is a power of two."""
        q = self.bounded(self.operand([3], ["f32", "f16"], is_exact=True), 2)
        (batch, rows, depth), sizes = q.shape, self.sizes(q)
        keys = self.random.choice(
            [rows, self.some_count(20_000 / max(batch * max(rows, depth), 1))]
        )
        require(keys and depth <= 256 and q.count * keys <= self.scale * MOST_POINTS)
        k = self.partner(q.scalar, [batch, keys, depth], 2)
        v = self.partner(
            q.scalar, [batch, keys, self.random.choice([depth, self.some_count(64)])], 4
        )

        def product(x: Tensor, y: Tensor, subscripts: str, columns: Size, range_: Range) -> Tensor:
            out = self.zeros("f32", [*sizes[:2], columns])
            maps = indexing_maps("bmnk", [(x, "bmk"), (y, subscripts), (out, "bmn")])
            text = f"linalg.batch_matmul {maps} ins({all_typed([x, y])}) outs({out.typed}) ->"
            return self.converted(self.define(self.like(out, range_), text), q.scalar)

        scores = product(q, k, "bnk", self.sizes(k)[1], Range(4 * depth))
        masking = self.random.choice(["none", "causal", "added"])
        others = [(self.partner("i1", [rows, keys]), "bc")] if masking == "added" else []
        scale = self.random.choice([1, 0.5, 0.125])

        def masked(score: Value, *mask: Value) -> Value:
            score = self.convert(self.apply("arith.mulf", score, scale), "f32")
            if masking == "causal":
                is_seen = self.compare("sle", self.loop_index(2), self.loop_index(1))
                return self.select(is_seen, score, self.minus_infinity("f32"))
            penalties = [self.apply("arith.mulf", self.convert(m, "f32"), -4096) for m in mask]
            return self.apply("arith.addf", score, *penalties) if mask else score

        weights = self.softmax_of(self.mapped(scores, others, "f32", scores.range, masked), 2)
        weights = self.converted(weights, q.scalar)
        error = 2 * weights.range.error * v.range.bound
        return product(weights, v, "bkn", self.sizes(v)[2], Range(v.range.bound, error + ULP))
