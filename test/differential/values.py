"""Random arithmetic whose every result is defined, and the same on any device.

Floats stay multiples of 1/16 within +-64, so they meet no subnormal, infinity or NaN, and only
operations that Vulkan rounds correctly are used. In some kernels most integers are indices.
"""

from __future__ import annotations

from collections.abc import Callable

from emitter import I1, I32, INDEX, Emitter, Type, Value, names

INTEGERS = ["i8", "i16", "i32", "i32", "i64"]
FLOATS = ["f16", "bf16", "f32", "f32", "f64"]
SHAPES = [(1,), (2,), (3,), (4,), (4,), (5,), (8,), (2, 2), (2, 3)]
TOTAL_OPS = ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "minui", "maxsi", "maxui"]
DIVISIONS = ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = [
    "oeq",
    "one",
    "olt",
    "ole",
    "ogt",
    "oge",
    "ord",
    "ueq",
    "une",
    "ult",
    "ule",
    "ugt",
    "uge",
    "uno",
]
COMBINERS = ["add", "mul", "and", "or", "xor", "minsi", "minui", "maxsi", "maxui"]


# Around which a wide integer stops fitting a word.
WORD_EDGES = [1 << 16, 1 << 30, 1 << 31, -1 << 31, 1 << 32, -1 << 32, 2654435761]


class Values(Emitter):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.index_chance = self.random.choice([0.05, 0.2, 0.8])

    def some_type(self, scalars: list[str] | None = None, vector_chance: float = 0.2) -> Type:
        scalar = self.random.choice(scalars or [*INTEGERS, *INTEGERS, *FLOATS, "i1"])
        if scalar in INTEGERS and self.chance(self.index_chance):
            scalar = "index"
        return Type(scalar, self.random.choice(SHAPES) if self.chance(vector_chance) else ())

    def some_constant(self, type_: Type) -> Value:
        if type_.is_float:
            return self.constant(self.random.randint(-64, 64) / 16, type_)
        if type_.scalar == "i1":
            return self.constant(self.chance(0.5), type_)
        half = 1 << type_.bits - 1
        edges = [0, 1, -1, 2, 3, 8, half - 1, -half, self.random.randrange(-half, half)]
        if type_.bits == 64:
            edges += [edge + self.random.randint(-2, 1) for edge in WORD_EDGES]
        return self.constant(self.random.choice(edges), type_)

    def recent(self, values: list[Value]) -> Value:
        return self.random.choice(values[-6:] if self.chance(0.6) else values)

    def some(self, type_: Type) -> Value:
        """A value of the type: an old one, or else one made from others."""
        matching = [value for value in self.pool if value.type == type_]
        if self.chance(0.12):
            return self.some_constant(type_)
        if matching and self.chance(0.85):
            return self.recent(matching)
        if not type_.shape:
            value = self.convert(self.recent([v for v in self.pool if not v.type.shape]), type_)
        elif self.chance(0.2):
            value = self.cast("vector.broadcast", self.some(Type(type_.scalar)), type_)
        else:
            lanes = [self.some(Type(type_.scalar)) for _ in range(type_.lanes)]
            value = self.op(f"vector.from_elements {names(lanes)} : {type_}", type_)
        self.pool.append(value)
        return value

    def index_below(self, limit: int) -> Value:
        if self.chance(0.2):
            return self.index(self.random.randrange(limit))
        if self.chance(self.index_chance):
            return self.apply("arith.remui", self.some(INDEX), limit)
        word = self.apply("arith.remui", self.some(I32), limit)
        return self.cast(
            self.random.choice(["arith.index_cast", "arith.index_castui"]), word, INDEX
        )

    def tamed(self, x: Value) -> Value:
        x = self.apply(self.random.choice(["arith.minnumf", "arith.minimumf"]), x, 64)
        x = self.apply(self.random.choice(["arith.maxnumf", "arith.maximumf"]), x, -64)
        rounding = self.random.choice(["floor", "ceil", "trunc", "round", "roundeven"])
        whole = self.apply(f"math.{rounding}", self.apply("arith.mulf", x, 16))
        return self.apply("arith.mulf", whole, 1 / 16)

    def convert(self, x: Value, type_: Type) -> Value:
        if x.type == type_:
            return x
        if type_.scalar == "i1":
            predicates = FLOAT_PREDICATES if x.type.is_float else INTEGER_PREDICATES
            return self.compare(self.random.choice(predicates), x, self.some_constant(x.type))
        if "index" in (x.type.scalar, type_.scalar):
            if x.type.is_float or type_.is_float:
                return self.convert(self.convert(x, type_.of("i64")), type_)
            return self.cast(
                self.random.choice(["arith.index_cast", "arith.index_castui"]), x, type_
            )
        if x.type.is_float and type_.is_float:
            if x.type.bits == type_.bits:
                x = self.cast("arith.extf", x, x.type.of("f32"))
            return self.cast("arith.extf" if x.type.bits < type_.bits else "arith.truncf", x, type_)
        if x.type.is_float:
            return self.cast("arith.fptosi", x, type_)
        if type_.is_float:
            if x.type.bits > 1:
                x = self.apply("arith.shrsi", x, x.type.bits - 7)
            return self.cast("arith.sitofp", x, type_)
        widening = self.random.choice(["arith.extsi", "arith.extui"])
        return self.cast(widening if x.type.bits < type_.bits else "arith.trunci", x, type_)

    def word_of(self, x: Value) -> Value:
        """An i32 that depends on all of the value."""
        if x.type.is_float:
            x = self.cast("arith.fptosi", self.apply("arith.mulf", x, 16), x.type.of("i32"))
        if x.type.bits == 64:
            x = self.apply("arith.xori", x, self.apply("arith.shrui", x, 32))
        x = self.convert(x, x.type.of("i32"))
        if not x.type.shape:
            return x
        flat = Type("i32", (x.type.lanes,))
        weights = self.op(
            f"arith.constant dense<{list(range(1, 2 * flat.lanes, 2))}> : {flat}", flat
        )
        weighted = self.apply("arith.muli", self.cast("vector.shape_cast", x, flat), weights)
        return self.op(f"vector.reduction <add>, {weighted} : {flat} into i32", I32)

    def integer_op(self) -> Value:
        type_ = self.some_type([*INTEGERS, "i1"])
        return self.apply(
            f"arith.{self.random.choice(TOTAL_OPS)}", self.some(type_), self.some(type_)
        )

    def division(self) -> Value:
        type_ = self.some_type(INTEGERS)
        if self.chance(0.4):
            divisor = self.constant(self.random.choice([2, 3, 4, 7, 16, -2, -5, -8]), type_)
        else:  # neither 0 nor -1
            divisor = self.apply("arith.ori", self.apply("arith.andi", self.some(type_), -5), 2)
        return self.apply(f"arith.{self.random.choice(DIVISIONS)}", self.some(type_), divisor)

    def bit_op(self) -> Value:
        type_ = self.some_type(INTEGERS)
        x = self.some(type_)
        if self.chance(0.4) and type_.scalar != "index":  # which upstream cannot lower
            return self.apply(f"math.{self.random.choice(['ctlz', 'cttz', 'ctpop', 'absi'])}", x)
        count = self.apply("arith.andi", self.some(type_), type_.bits - 1)
        return self.apply(f"arith.{self.random.choice(['shli', 'shrsi', 'shrui'])}", x, count)

    def last_bit(self) -> Value:
        """One of the ways to test an integer's last bit, which compilers like to recognise."""
        type_ = Type(self.random.choice(["i64", *INTEGERS]))
        x, top = self.some(type_), type_.bits - 1

        def of(name: str, value: Value, other: Value | int) -> Value:
            return self.apply(f"arith.{name}", value, other)

        def test(predicate: str, value: Value, other: Value | None = None) -> Value:
            holds = self.compare(predicate, value, other or self.constant(0, type_))
            return self.convert(holds, type_)

        def narrowed(scalar: str) -> Value:
            return (
                self.convert(x, Type(scalar))
                if scalar != "i1"
                else self.cast("arith.trunci", x, I1)
            )

        spellings: list[Callable[[], Value]] = [
            lambda: of("andi", x, 1),
            lambda: of(self.random.choice(["remui", "remsi"]), x, 2),
            lambda: of(self.random.choice(["shrui", "shrsi"]), of("shli", x, top), top),
            lambda: test(self.random.choice(["eq", "ne", "slt"]), of("shli", x, top)),
            lambda: test("ne", of("muli", x, -(1 << top))),
            lambda: test("eq", of("ori", x, 1), x),
            lambda: test("eq", self.apply("math.cttz", x)),
            lambda: of("xori", x, of("andi", x, -2)),
            lambda: of("subi", x, of("shli", of("shrui", x, 1), 1)),
            lambda: of("subi", x, of("muli", of(self.random.choice(DIVISIONS[:2]), x, 2), 2)),
            lambda: of("andi", of("andi", x, 5), 3),
            lambda: of("ori", x, -2),
            lambda: self.convert(narrowed("i1"), type_),
            lambda: self.convert(of("andi", narrowed(self.random.choice(INTEGERS)), 1), type_),
        ]
        bit = self.random.choice(spellings)()
        return of("muli", bit, self.some(type_)) if self.chance(0.4) else bit

    def extended_op(self) -> Value:
        type_ = self.some_type(INTEGERS)
        type_ = Type(type_.scalar, type_.shape[:1])  # upstream lowers these only in one dimension
        x = self.some(type_)
        if self.chance(0.3):  # a compiler knows much about the high half of this
            x = self.convert(self.some(type_.of("i32")), type_)
        operands = f"{x}, {self.some(type_)} : {type_}"
        name = self.random.choice(["mulsi", "mului", "addui"])
        if name == "addui" and "index" in str(type_):  # which upstream cannot lower
            name = "mului"
        if name != "addui":
            return self.ops(f"arith.{name}_extended {operands}", [type_, type_])[1]
        carry = type_.of("i1")
        return self.ops(f"arith.addui_extended {operands}, {carry}", [type_, carry])[1]

    def float_op(self) -> Value:
        type_ = self.some_type(FLOATS, 0.1)
        if self.chance(0.2):
            return self.apply(self.random.choice(["arith.negf", "math.absf"]), self.some(type_))
        name = self.random.choice(["addf", "subf", "mulf"])
        return self.tamed(self.apply(f"arith.{name}", self.some(type_), self.some(type_)))

    def comparison(self) -> Value:
        type_ = self.some_type()
        predicate = self.random.choice(FLOAT_PREDICATES if type_.is_float else INTEGER_PREDICATES)
        return self.compare(predicate, self.some(type_), self.some(type_))

    def selection(self) -> Value:
        type_ = self.some_type()
        condition = self.some(type_.of("i1") if self.chance(0.5) else Type("i1"))
        return self.select(condition, self.some(type_), self.some(type_))

    def conversion(self) -> Value:
        x = self.recent(self.pool)
        return self.convert(x, x.type.of(self.some_type().scalar))

    def affine_op(self) -> Value:
        def expression(depth: int) -> str:
            if depth == 0:
                return self.random.choice(["d0", "s0", str(self.random.randint(-9, 9))])
            operator = self.random.choice(["+", "-", "*", "mod", "floordiv", "ceildiv"])
            right = expression(depth - 1) if operator in "+-" else self.random.randint(1, 9)
            return f"({expression(depth - 1)} {operator} {right})"

        name = self.random.choice(["apply", "min", "max"])
        results = ", ".join(expression(3) for _ in range(1 if name == "apply" else 2))
        operands = f"({self.index_below(50)})[{self.index_below(20)}]"
        index = self.op(f"affine.{name} affine_map<(d0)[s0] -> ({results})>{operands}", INDEX)
        return self.cast("arith.index_cast", index, I32)

    def lane_op(self) -> Value:
        type_ = self.some_type(vector_chance=1)
        x, part = self.some(type_), Type(type_.scalar, type_.shape[1:])
        size = type_.shape[0]
        at = self.random.randrange(size) if part.shape else self.index_below(size)
        if self.chance(0.35):
            return self.op(f"vector.extract {x}[{at}] : {part} from {type_}", part)
        if self.chance(0.5):
            return self.op(
                f"vector.insert {self.some(part)}, {x}[{at}] : {part} into {type_}", type_
            )
        if part.shape:
            turned = Type(type_.scalar, type_.shape[::-1])
            return self.op(f"vector.transpose {x}, [1, 0] : {type_} to {turned}", turned)
        picks = [self.random.randrange(2 * size) for _ in range(self.random.randint(1, 5))]
        text = f"vector.shuffle {x}, {self.some(type_)} {picks} : {type_}, {type_}"
        return self.op(text, Type(type_.scalar, (len(picks),)))

    def vector_reduction(self) -> Value:
        type_ = self.some_type(INTEGERS, 1)
        x, kind = self.some(type_), self.random.choice(COMBINERS)
        part = Type(type_.scalar, type_.shape[1:])
        if part.shape:
            text = (
                f"vector.multi_reduction <{kind}>, {x}, {self.some(part)} [0] : {type_} to {part}"
            )
            return self.op(text, part)
        return self.op(f"vector.reduction <{kind}>, {x} : {type_} into {part}", part)

    def vector_bitcast(self) -> Value:
        source, result = (
            Type(f"i{bits}", (64 // bits,)) for bits in self.random.sample([8, 16, 32, 64], 2)
        )
        return self.cast("vector.bitcast", self.some(source), result)
