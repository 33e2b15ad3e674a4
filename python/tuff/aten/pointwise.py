"""Pointwise ops, and what each does to one element. Keyword arguments come as they are."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from ..builder import Builder
from ..values import Scalar, Tensor, Unsupported, bits, is_float, rounded
from .table import DTYPES, SCALARS, Lowering, lowers, wide


def nonzero(divisor: Scalar) -> Scalar:
    if not is_float(divisor.scalar):
        divisor.b.require(divisor.compare("ne", 0), "integer division by zero")
    return divisor


def fmod(x: Scalar, y: Scalar) -> Scalar:
    return x.apply("arith.remf", "arith.remsi", nonzero(y))


def has_other_sign(rest: Scalar, y: Scalar) -> Scalar:
    return rest.compare("ne", 0) & (rest.compare("lt", 0) ^ y.compare("lt", 0))


def remainder(x: Scalar, y: Scalar) -> Scalar:
    rest = fmod(x, y)
    return has_other_sign(rest, y).select(rest + y, rest)


def divide(x: Scalar, y: Scalar, *, rounding_mode: str | None = None) -> Scalar:
    if not is_float(x.scalar):
        name = "arith.floordivsi" if rounding_mode == "floor" else "arith.divsi"
        return x.apply(None, name, nonzero(y))
    if rounding_mode != "floor":
        return (x / y).math("trunc") if rounding_mode else x / y
    # As Python does it: flooring the rounded quotient would make 1 // 0.1 ten.
    rest = fmod(x, y)
    whole = ((x - rest) / y).math("roundeven") - has_other_sign(rest, y).to(x.scalar)
    return y.compare("eq", 0).select(x / y, whole.math("copysign", x / y))


def raised(x: Scalar, y: Scalar) -> Scalar:
    if is_float(x.scalar):
        return x.math("powf", y)
    power = x.apply(None, "math.ipowi", y.compare("lt", 0).select(y & 1, y))
    return (y.compare("ge", 0) | x.compare("eq", 1) | x.compare("eq", -1)).select(power, 0)


def shifted(name: str, x: Scalar, count: Scalar) -> Scalar:
    """A count that is negative, or too great, shifts every bit out."""
    last = bits(x.scalar) - 1
    once = x.apply(None, name, count.apply(None, "arith.minui", last))
    return count.apply(None, "arith.cmpi ule,", last).select(once, once.apply(None, name, 1))


def clamp(x: Scalar, low: Scalar | None = None, high: Scalar | None = None) -> Scalar:
    x = x.maximum(low) if low else x
    return x.minimum(high) if high else x


def rounding(name: str) -> Callable[[Scalar], Scalar]:
    return lambda x: x.math(name) if is_float(x.scalar) else x


def round_to(x: Scalar, *, decimals: int = 0) -> Scalar:
    if not decimals:
        return rounding("roundeven")(x)
    unit = 10.0 ** abs(decimals)
    return (
        (x * unit).math("roundeven") / unit if decimals > 0 else (x / unit).math("roundeven") * unit
    )


def function(name: str) -> Callable[..., Scalar]:
    return lambda x, *others: x.math(name, *others)


def comparison(relation: str, x: Scalar, y: Scalar) -> Scalar:
    return x.compare(relation, y)


FUNCTIONS = """acos acosh asin asinh atan atan2 atanh copysign cos cosh erf erfc exp exp2 expm1 log
               log10 log1p log2 rsqrt sin sinh sqrt tan tanh"""

# The operands have the result's type, or a wider one.
ARITHMETIC: dict[str, Callable[..., Scalar]] = {
    "add": lambda x, y, alpha=1: x + (y if alpha == 1 else y * alpha),
    "sub": lambda x, y, alpha=1: x - (y if alpha == 1 else y * alpha),
    "mul": Scalar.__mul__,
    **dict.fromkeys(["div", "true_divide"], divide),
    "fmod": fmod,
    "remainder": remainder,
    "neg": Scalar.__neg__,
    "abs": lambda x: x.apply("math.absf", "math.absi"),
    "sign": lambda x: x.compare("gt", 0).to(x.scalar) - x.compare("lt", 0),
    "reciprocal": lambda x: 1 / x,
    "maximum": Scalar.maximum,
    "minimum": Scalar.minimum,
    "clamp": clamp,
    "hardtanh": lambda x, low=-1, high=1: x.maximum(low).minimum(high),
    "relu": lambda x: x.apply("arith.cmpf ugt,", "arith.cmpi sgt,", 0).select(x, 0),
    "sigmoid": lambda x: 1 / ((-x).math("exp") + 1),
    **dict.fromkeys(["bitwise_left_shift", "__lshift__"], functools.partial(shifted, "arith.shli")),
    **dict.fromkeys(
        ["bitwise_right_shift", "__rshift__"], functools.partial(shifted, "arith.shrsi")
    ),
    "fmax": lambda x, y: x.apply("arith.maxnumf", "arith.maxsi", y),
    "fmin": lambda x, y: x.apply("arith.minnumf", "arith.minsi", y),
    "round": round_to,
    **{name: rounding(name) for name in ("ceil", "floor", "trunc")},
    **{name: function(name) for name in FUNCTIONS.split()},
}

# The operands have the type that PyTorch promotes them to.
PROMOTED: dict[str, Callable[..., Scalar]] = {
    "bitwise_and": Scalar.__and__,
    "bitwise_or": Scalar.__or__,
    "bitwise_xor": Scalar.__xor__,
    "bitwise_not": Scalar.__invert__,
    "logical_and": lambda x, y: x.to("i1") & y,
    "logical_or": lambda x, y: x.to("i1") | y,
    "logical_xor": lambda x, y: x.to("i1") ^ y,
    "logical_not": lambda x: ~x.to("i1"),
    "isnan": Scalar.is_nan,
    "isinf": lambda x: x.math("absf").compare("eq", math.inf) if is_float(x.scalar) else x.is_nan(),
    **{name: functools.partial(comparison, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
}

# In f16 these give what they would in f32 and a rounding.
EXACT = "add", "sub", "mul", "neg", "abs", "maximum", "minimum", "clamp", "hardtanh", "relu"


def each(
    b: Builder, out: Tensor, scalar: str, body: Callable[..., Scalar], *operands: Any
) -> Tensor:
    """The operands are tensors, numbers or None. `body` gets them as elements of one type."""
    first = "u8" if out.scalar == "u8" else scalar  # PyTorch wraps an operand that does not fit

    def converted(*elements: Scalar) -> Scalar:
        rest = iter(elements)
        values = (next(rest) if isinstance(x, Tensor) else x for x in operands)
        return body(*(None if v is None else b.scalar(v, first).to(scalar) for v in values))

    return b.map(out.shape, out.scalar, converted, *(x for x in operands if isinstance(x, Tensor)))


def arithmetic(body: Lowering, b: Builder, out: Tensor, *operands: Any, **options: Any) -> Tensor:
    return each(b, out, wide(out.scalar), functools.partial(body, **options), *operands)


def exact(body: Lowering, b: Builder, out: Tensor, *operands: Any, **options: Any) -> Tensor:
    def is_half(x: Any) -> bool:
        if isinstance(x, Tensor):
            return x.scalar == "f16"
        return isinstance(x, int | float) and rounded(x, "f16") == x

    if all(map(is_half, [out, *operands])) and not options:
        return each(b, out, "f16", body, *operands)
    return arithmetic(body, b, out, *operands, **options)


def promoted(body: Lowering, b: Builder, out: Tensor, *operands: Any) -> Tensor:
    def example(x: Any) -> Any:
        if isinstance(x, Tensor):
            return torch.empty([1] * x.rank, dtype=DTYPES[x.scalar], device="meta")
        if isinstance(x, int | float):
            return x
        return {"f64": 1.0, "i1": True}.get(b.size(x).scalar, 1)

    dtype = torch.result_type(example(operands[0]), example(operands[-1]))
    if dtype not in SCALARS:
        raise Unsupported(f"on {dtype}")
    return each(b, out, SCALARS[dtype], body, *operands)


for table, lower in (ARITHMETIC, arithmetic), (PROMOTED, promoted):
    for name, body in table.items():
        lowers(f"{name}.*")(functools.partial(exact if name in EXACT else lower, body))


@lowers("where.self")
def where(b: Builder, out: Tensor, *operands: Tensor) -> Tensor:
    return b.map(out.shape, out.scalar, lambda c, x, y: c.select(x.to(out.scalar), y), *operands)


@lowers("pow.*")
def power(b: Builder, out: Tensor, x: Any, y: Any) -> Tensor:
    if isinstance(y, int | float) and y in (1, 2, 3):
        return arithmetic(lambda v: functools.reduce(Scalar.__mul__, [v] * int(y)), b, out, x)
    if isinstance(y, float) and abs(y) == 0.5:
        return arithmetic(function("sqrt" if y > 0 else "rsqrt"), b, out, x)
    return arithmetic(raised, b, out, x, y)
