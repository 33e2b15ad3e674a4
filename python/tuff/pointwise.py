"""What each of ATen's pointwise ops does to one element. Keyword arguments come as they are."""

import functools
import math
from collections.abc import Callable

from .builder import Scalar, is_float


def is_nan(x: Scalar) -> Scalar:
    return x.compare("ne", x)


def nonzero(divisor: Scalar) -> Scalar:
    if not is_float(divisor.type):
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
    if not is_float(x.type):
        name = "arith.floordivsi" if rounding_mode == "floor" else "arith.divsi"
        return x.apply(None, name, nonzero(y))
    if rounding_mode != "floor":
        return (x / y).math("trunc") if rounding_mode else x / y
    # As Python does it: flooring the rounded quotient would make 1 // 0.1 ten.
    rest = fmod(x, y)
    whole = ((x - rest) / y).math("roundeven") - has_other_sign(rest, y).to(x.type)
    return y.compare("eq", 0).select(x / y, whole)


def clamp(x: Scalar, low: Scalar | None = None, high: Scalar | None = None) -> Scalar:
    x = x.maximum(low) if low else x
    return x.minimum(high) if high else x


def rounding(name: str) -> Callable[[Scalar], Scalar]:
    return lambda x: x.math(name) if is_float(x.type) else x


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
    "div": divide,
    "fmod": fmod,
    "remainder": remainder,
    "neg": Scalar.__neg__,
    "abs": lambda x: x.apply("math.absf", "math.absi"),
    "sign": lambda x: x.compare("gt", 0).to(x.type) - x.compare("lt", 0),
    "reciprocal": lambda x: 1 / x,
    "maximum": Scalar.maximum,
    "minimum": Scalar.minimum,
    "clamp": clamp,
    "hardtanh": lambda x, low=-1, high=1: x.maximum(low).minimum(high),
    "relu": lambda x: x.apply("arith.cmpf ugt,", "arith.cmpi sgt,", 0).select(x, 0),
    "sigmoid": lambda x: 1 / ((-x).math("exp") + 1),
    "round": rounding("roundeven"),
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
    "isnan": is_nan,
    "isinf": lambda x: x.math("absf").compare("eq", math.inf) if is_float(x.type) else is_nan(x),
    **{name: functools.partial(comparison, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
}
