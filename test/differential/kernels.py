"""Random kernels: control flow, memory and collectives around the arithmetic of values.py.

Nearly every value goes into a digest that each thread stores. No two threads write one element,
but for atomics whose order is no matter; barriers and collectives stand where all threads arrive.
Emulated subgroups are sure to come together again, so with `may_diverge` theirs stand anywhere.
"""

from __future__ import annotations

from collections.abc import Callable

from emitter import I1, I32, INDEX, Type, Value, declared, names, typed, types
from values import COMBINERS, DIVISIONS, FLOATS, INTEGER_PREDICATES, INTEGERS, WORD_EDGES, Values

THREADS, GROUPS, SLOTS = 64, 2, 3  # a workgroup has at most that many threads
# Some leave a subgroup partly filled, whatever its size is.
WORKGROUP_SHAPES = [(32, 1), (32, 1), (64, 1), (5, 1), (20, 1), (37, 1), (5, 3), (4, 8)]
ALL_THREADS = THREADS * GROUPS
ROWS, COLUMNS = 8, 12
STORED = ["i1", "i8", "i16", "i32", "i64", "index", "f16", "bf16", "f32", "f64"]
TABLES = "memref<3xmemref<?xi32>>"
WORKGROUP = "#gpu.address_space<workgroup>"
MAX_DEPTH = 3


def input_type(scalar: str) -> str:
    return f"memref<{ROWS}x{COLUMNS}x{scalar}>"


def output_type(scalar: str) -> str:
    return f"memref<{SLOTS}x{ALL_THREADS}x{scalar}>"


class Kernel(Values):
    """The body of one gpu.launch. The host provides %in, %other, %out, %counts and %tables,
    and the scalars %number and %large."""

    def __init__(self, seed: int, may_diverge: bool) -> None:
        super().__init__(seed)
        self.columns, self.rows = self.random.choice(WORKGROUP_SHAPES)
        self.threads = self.columns * self.rows
        # Devices deal the threads of several rows out to subgroups in different ways.
        self.has_subgroups = may_diverge or self.rows == 1
        self.may_diverge = may_diverge
        self.read = Type(self.random.choice(STORED))
        self.written = Type(self.random.choice(STORED))
        self.shared = self.some_type(vector_chance=0)
        self.private = self.some_type(vector_chance=0)
        self.shared_type = f"memref<{THREADS}x{self.shared}, {WORKGROUP}>"
        self.private_type = f"memref<4x{self.private}>"
        self.budget = self.random.randint(6, 24)
        self.all_arrive = True
        self.has_private = False
        self.digest = self.begin()
        self.statements(self.budget)
        self.line(f"memref.store {self.digest}, %digests[%thread] : memref<{ALL_THREADS}xi32>")

    def begin(self) -> Value:
        self.line(f"%local = affine.apply affine_map<(x, y) -> (x + y * {self.columns})>(%tx, %ty)")
        self.line(
            f"%thread = affine.apply affine_map<(t, g) -> (t + g * {self.threads})>(%local, %bx)"
        )
        thread, group = (
            self.cast("arith.index_cast", Value(n, INDEX), I32) for n in ("%thread", "%bx")
        )
        mixed = self.apply("arith.muli", thread, self.random.randrange(1 << 31) | 1)
        self.pool += [group, Value("%number", I32), thread, self.apply("arith.xori", mixed, thread)]
        self.pool += [Value(name, INDEX) for name in ("%bx", "%large", "%thread")]
        return self.constant(0, I32)

    def absorb(self, value: Value) -> None:
        word = self.word_of(value)
        self.digest = self.apply("arith.addi", self.apply("arith.muli", self.digest, 1000003), word)

    def statements(self, count: int) -> None:
        kinds: list[Callable[[], Value | None]] = [
            self.integer_op, self.integer_op, self.division, self.bit_op, self.extended_op,
            self.float_op, self.comparison, self.selection, self.conversion, self.affine_op,
            self.lane_op, self.vector_reduction, self.vector_bitcast, self.load, self.load,
            self.vector_load, self.output_access, self.output_access, self.private_access,
            self.atomic, self.table_load, self.last_bit,
        ]  # fmt: skip
        if self.depth < MAX_DEPTH:
            kinds += [self.branch, self.switch, self.for_loop, self.while_loop, self.block_graph]
            kinds += [self.guard, self.counted_while]
        if self.all_arrive:
            kinds += [self.exchange, self.collective]
        elif self.may_diverge:
            kinds += [self.collective] * 3
        for _ in range(min(count, self.budget)):
            self.budget -= 1
            value = self.random.choice(kinds)()
            if value:
                self.pool.append(value)
                if self.chance(0.85):
                    self.absorb(value)

    # Control flow. Each construct carries the digest, and up to two values more.

    def carried(self) -> list[Value]:
        return [
            self.digest,
            *(self.some(self.some_type()) for _ in range(self.random.randint(0, 2))),
        ]

    def receive(self, values: list[Value]) -> None:
        self.digest = values[0]
        self.pool += values[1:]

    def body(self, arguments: list[Value], all_arrive: bool = False) -> list[Value]:
        """Statements that start from the arguments. Returns values of the same types."""
        before, had_private = self.all_arrive, self.has_private
        self.all_arrive &= all_arrive
        self.receive(arguments)
        self.statements(self.random.randint(0, 4))
        self.all_arrive, self.has_private = before, had_private
        rest = [self.some(each.type) for each in arguments[1:]]
        return [self.digest, *rest]

    def region(self, arguments: list[Value], closing: str, all_arrive: bool = False) -> None:
        with self.scope():
            self.line(f"scf.yield {typed(self.body(arguments, all_arrive))}")
        self.line(closing)

    def finish(self, results: list[Value]) -> None:
        self.receive(results)
        for result in results[1:]:
            self.absorb(result)

    def like(self, values: list[Value]) -> list[Value]:
        return [self.fresh(value.type) for value in values]

    def assignments(self, arguments: list[Value], values: list[Value]) -> str:
        return ", ".join(f"{argument} = {value}" for argument, value in zip(arguments, values))

    def branch(self) -> None:
        values, condition = self.carried(), self.some(I1)
        results = self.like(values)
        self.line(f"{names(results)} = scf.if {condition} -> ({types(values)}) {{")
        self.region(values, "} else {")
        self.region(values, "}")
        self.finish(results)

    def guard(self) -> None:
        """A branch that computes from the index that it tests."""
        values, index = self.carried(), self.some(INDEX)
        condition = self.compare(self.random.choice(INTEGER_PREDICATES), index, self.some(INDEX))
        results = self.like(values)
        self.line(f"{names(results)} = scf.if {condition} -> ({types(values)}) {{")
        for closing in ("} else {", "}"):
            self.digest = values[0]
            near = self.apply("arith.addi", index, self.random.randint(-2, 2))
            self.absorb(self.apply(f"arith.{self.random.choice(DIVISIONS)}", near, 7))
            self.region([self.digest, *values[1:]], closing)
        self.finish(results)

    def switch(self) -> None:
        values, step = self.carried(), self.random.choice([1, 1, (1 << 32) + 1])
        index = self.apply("arith.muli", self.index_below(5), step)
        results = self.like(values)
        self.line(f"{names(results)} = scf.index_switch {index} -> {types(values)}")
        for case in self.random.sample(range(5), self.random.randint(0, 3)):
            self.line(f"case {case * step} {{")
            self.region(values, "}")
        self.line("default {")
        self.region(values, "}")
        self.finish(results)

    def for_loop(self) -> None:
        values, is_uniform = self.carried(), self.chance(0.5)
        counter = self.fresh(self.some_type(INTEGERS, 0))
        if is_uniform:
            lower, upper = (
                self.constant(self.random.randint(-2, 4), counter.type) for _ in range(2)
            )
        else:
            lower, upper = (self.apply("arith.remsi", self.some(counter.type), 3) for _ in range(2))
        step = self.constant(self.random.randint(1, 2), counter.type)
        if self.chance(0.2):  # long steps, between bounds whose difference may overflow
            scale = 3 << counter.type.bits - 5
            lower, upper, step = (self.apply("arith.muli", v, scale) for v in (lower, upper, step))
        elif counter.type.bits == 64 and self.chance(0.5):
            edge = self.random.choice(WORD_EDGES) - 3
            lower, upper = (self.apply("arith.addi", v, edge) for v in (lower, upper))
        arguments, results = self.like(values), self.like(values)
        self.line(
            f"{names(results)} = scf.for {counter} = {lower} to {upper} step {step}"
            f" iter_args({self.assignments(arguments, values)}) -> ({types(values)})"
            f" : {counter.type} {{"
        )
        self.pool.append(counter)
        self.region(arguments, "}", is_uniform)
        self.pool.remove(counter)
        self.finish(results)

    def spend(self, fuel: Value) -> tuple[Value, Value]:
        """Whether a loop goes on, and what fuel it then has left."""
        has_fuel = self.compare("sgt", fuel, self.constant(0, I32))
        wants_to = self.apply("arith.ori", self.some(I1), self.some(I1))
        return self.apply("arith.andi", has_fuel, wants_to), self.apply("arith.subi", fuel, 1)

    def while_loop(self) -> None:
        values = [*self.carried(), self.constant(3, I32)]
        before, after, results = self.like(values), self.like(values), self.like(values)
        self.line(
            f"{names(results)} = scf.while ({self.assignments(before, values)})"
            f" : ({types(values)}) -> ({types(values)}) {{"
        )
        with self.scope():
            forwarded = self.body(before[:-1])
            goes_on, fuel = self.spend(before[-1])
            self.line(f"scf.condition({goes_on}) {typed([*forwarded, fuel])}")
        self.line(f"}} do {{\n^bb0({declared(after)}):")
        with self.scope():
            self.line(f"scf.yield {typed([*self.body(after[:-1]), after[-1]])}")
        self.line("}")
        self.finish(results)

    def counted_while(self) -> None:
        """A counter goes up in a few steps, which may take it past what a word holds."""
        edge = self.random.choice([0, *WORD_EDGES]) - self.random.randint(3, 9)
        first = self.apply("arith.addi", self.index_below(4), edge)
        end = self.apply("arith.addi", self.index_below(8), edge)
        step = self.random.randint(2, 5)
        if self.chance(0.4):  # long steps, between bounds whose difference may overflow
            kind = self.some_type(INTEGERS, 0)
            scale = 3 << kind.bits - 5
            bounds = (self.apply("arith.remsi", self.some(kind), 4) for _ in range(2))
            first, end = (self.apply("arith.muli", bound, scale) for bound in bounds)
            step = self.random.randint(1, 2) * scale
        values = [*self.carried(), first]
        before, after, results = self.like(values), self.like(values), self.like(values)
        self.line(
            f"{names(results)} = scf.while ({self.assignments(before, values)})"
            f" : ({types(values)}) -> ({types(values)}) {{"
        )
        goes_on = self.compare(self.random.choice(["slt", "sle"]), before[-1], end)
        self.line(f"scf.condition({goes_on}) {typed(before)}")
        self.line(f"}} do {{\n^bb0({declared(after)}):")
        with self.scope():
            self.pool.append(after[-1])
            yielded = self.body(after[:-1])
            following = self.apply("arith.addi", after[-1], step)
            self.line(f"scf.yield {typed([*yielded, following])}")
        self.line("}")
        self.finish(results)

    def block_graph(self) -> None:
        """Blocks with edges forwards, and back to a block that dominates: a reducible graph."""
        values = [*self.carried(), self.constant(3, I32)]
        results, count = self.like(values), self.random.randint(2, 6)
        label = f"^b{self.count}_"
        dominators = {0: {0}}
        self.line(f"{names(results)} = scf.execute_region -> ({types(values)}) {{")
        self.line(f"  cf.br {label}0({typed(values)})")
        for block in range(count):
            if block not in dominators:
                continue
            arguments = self.like(values)
            self.line(f"{label}{block}({declared(arguments)}):")
            with self.scope():
                passed = [*self.body(arguments[:-1]), arguments[-1]]
                targets = self.leave_block(label, block, count, sorted(dominators[block]), passed)
            for target in targets:
                reached_through = dominators[block] | {target}
                dominators[target] = dominators.get(target, reached_through) & reached_through
        self.line("}")
        self.finish(results)

    def leave_block(
        self, label: str, block: int, count: int, dominators: list[int], passed: list[Value]
    ) -> list[int]:
        """Ends a block, and returns the later blocks that it may go to."""
        if block == count - 1 or self.chance(0.15):
            self.line(f"scf.yield {typed(passed)}")
            return []
        targets = [block + 1, *(self.random.randrange(block + 1, count) for _ in range(2))]
        edges = [f"{label}{target}({typed(passed)})" for target in targets]
        if self.chance(0.35):
            goes_on, fuel = self.spend(passed[-1])
            back = f"{label}{self.random.choice(dominators)}({typed([*passed[:-1], fuel])})"
            self.line(f"cf.cond_br {goes_on}, {back}, {edges[0]}")
            return targets[:1]
        if self.chance(0.7):
            self.line(f"cf.cond_br {self.some(I1)}, {edges[1]}, {edges[0]}")
            return targets[:2]
        key = self.apply("arith.remsi", self.some(I32), 3)
        self.line(f"cf.switch {key} : i32, [default: {edges[0]}, 1: {edges[1]}, -1: {edges[2]}]")
        return targets

    # Memory.

    def some_input(self) -> str:
        if self.chance(0.7):
            return self.random.choice(["%in", "%other"])
        text = f"arith.select {self.some(I1)}, %in, %other : {input_type(self.read.scalar)}"
        return self.op(text, INDEX).name

    def some_view(self) -> tuple[str, str, list[int]]:
        """A view of an input: its name, its type and its sizes."""
        source, whole, element = self.some_input(), input_type(self.read.scalar), self.read.scalar
        kind = self.random.randrange(5)
        if kind == 0:
            return source, whole, [ROWS, COLUMNS]
        if kind == 1:
            type_, sizes = f"memref<{ROWS * COLUMNS}x{element}>", [ROWS * COLUMNS]
            text = f"memref.collapse_shape {source} [[0, 1]] : {whole} into {type_}"
        elif kind == 2:
            type_, sizes = f"memref<{ROWS}x3x4x{element}>", [ROWS, 3, 4]
            groups = f"[[0], [1, 2]] output_shape {sizes}"
            text = f"memref.expand_shape {source} {groups} : {whole} into {type_}"
        elif kind == 3:
            type_, sizes = f"memref<?x?x{element}>", [ROWS, COLUMNS]
            text = f"memref.cast {source} : {whole} to {type_}"
        else:
            type_, sizes = f"memref<3x8x{element}, strided<[{2 * COLUMNS}, 1], offset: ?>>", [3, 8]
            corner = f"{self.index_below(4)}, {self.index_below(5)}"
            text = f"memref.subview {source}[{corner}] [3, 8] [2, 1] : {whole} to {type_}"
        return self.op(text, INDEX).name, type_, sizes

    def load(self) -> Value:
        view, type_, sizes = self.some_view()
        indices = [self.index_below(size) for size in sizes]
        return self.op(f"memref.load {view}[{names(indices)}] : {type_}", self.read)

    def vector_load(self) -> Value:
        if self.read == I1:  # upstream packs the bits of a vector of i1
            return self.load()
        view, type_, sizes = self.some_view()
        vector = Type(self.read.scalar, (self.random.randint(1, 4),))
        rows = [self.index_below(size) for size in sizes[:-1]]
        if self.chance(0.4):
            at = names([*rows, self.index_below(sizes[-1])])
            text = f"vector.transfer_read {view}[{at}], {self.some(self.read)} : {type_}, {vector}"
            return self.op(text, vector)
        step = self.random.choice([1, vector.lanes])
        column = self.apply(
            "arith.muli", self.index_below((sizes[-1] - vector.lanes) // step + 1), step
        )
        place = f"{view}[{names([*rows, column])}]"
        if self.chance(0.6):
            return self.op(f"vector.load {place} : {type_}, {vector}", vector)
        mask, otherwise = self.some(vector.of("i1")), self.some(vector)
        text = f"{place}, {mask}, {otherwise} : {type_}, {mask.type}, {vector} into {vector}"
        return self.op(f"vector.maskedload {text}", vector)

    def load_or_store(self, place: str, type_: Type) -> Value | None:
        if self.chance(0.4):
            return self.op(f"memref.load {place}", type_)
        self.line(f"memref.store {self.some(type_)}, {place}")
        return None

    def output_access(self) -> Value | None:
        """Neighbouring threads have neighbouring elements. %alias may be the same buffer."""
        memref = self.random.choice(["%out", "%out", "%alias"])
        place = f"{memref}[{self.index_below(SLOTS)}, %thread] : {output_type(self.written.scalar)}"
        return self.load_or_store(place, self.written)

    def private_access(self) -> Value | None:
        if not self.has_private:
            self.has_private = True
            for i in range(4):
                value, at = self.some(self.private), self.index(i)
                self.line(f"memref.store {value}, %private[{at}] : {self.private_type}")
        place = f"%private[{self.index_below(4)}] : {self.private_type}"
        return self.load_or_store(place, self.private)

    def atomic(self) -> None:
        """Each kind has a row of its own, since two kinds do not commute."""
        kinds = ["addi", "maxs", "maxu", "mins", "ori", "muli"]
        row = self.random.randrange(len(kinds))
        place = f"%counts[{self.index(row)}, {self.index_below(4)}]"
        value = self.some(I32)
        self.op(
            f"memref.atomic_rmw {kinds[row]} {value}, {place} : (i32, memref<6x4xi32>) -> i32", I32
        )

    def table_load(self) -> Value:
        table = self.op(f"memref.load %tables[{self.index_below(3)}] : {TABLES}", INDEX)
        size = self.op(f"memref.dim {table}, {self.index(0)} : memref<?xi32>", INDEX)
        at = self.apply("arith.remui", self.index_below(100), size)
        return self.op(f"memref.load {table}[{at}] : memref<?xi32>", I32)

    def exchange(self) -> Value:
        self.line(f"memref.store {self.some(self.shared)}, %shared[%local] : {self.shared_type}")
        self.line("gpu.barrier")
        place = f"%shared[{self.index_below(self.threads)}] : {self.shared_type}"
        value = self.op(f"memref.load {place}", self.shared)
        self.line("gpu.barrier")
        return value

    def collective(self) -> Value:
        x = self.some(Type(self.random.choice([*INTEGERS, *FLOATS])))
        kind = self.random.choice(["minnumf", "maximumf"] if x.type.is_float else COMBINERS)
        choice = self.random.randrange(4) if self.has_subgroups else 0
        if not self.all_arrive:
            choice = self.random.choice([1, 2])
        if choice == 0 and self.chance(0.25):
            return self.first_odd()
        if choice == 0:
            return self.op(
                f"gpu.all_reduce {kind} {x} uniform {{}} : ({x.type}) -> {x.type}", x.type
            )
        if choice == 1:
            cluster = self.random.choice(["", "cluster(size = 2)", "cluster(size = 2, stride = 2)"])
            return self.op(
                f"gpu.subgroup_reduce {kind} {x} {cluster} : ({x.type}) -> {x.type}", x.type
            )
        if choice == 2:
            return self.op(f"gpu.subgroup_broadcast {x}, first_active_lane : {x.type}", x.type)
        width = self.cast("arith.index_cast", self.op("gpu.subgroup_size : index", INDEX), I32)
        if self.chance(0.3):
            width = self.constant(4, I32)
        mode = self.random.choice(["xor", "up", "down", "idx"])
        distance = self.random.randrange(4)
        offset = self.constant(distance, I32)
        value, valid = self.ops(
            f"gpu.shuffle {mode} {x}, {offset}, {width} : {x.type}", [x.type, I1]
        )
        return self.select(self.apply("arith.andi", valid, self.has_lane(mode, distance)), value, x)

    def has_lane(self, mode: str, distance: int) -> Value:
        """Whether the lane that a shuffle reads is one of the workgroup's threads."""
        local, lane = Value("%local", INDEX), self.op("gpu.lane_id", INDEX)
        if mode == "idx":
            local = self.apply("arith.subi", local, lane)
        if mode != "up":
            local = self.apply("arith.xori" if mode == "xor" else "arith.addi", local, distance)
        return self.compare("ult", local, self.index(self.threads))

    def first_odd(self) -> Value:
        """A reduction in which the order of the threads matters."""
        x, result = self.some(I32), self.fresh(I32)
        left, right = self.like([x, x])
        self.line(f"{result} = gpu.all_reduce {x} uniform {{\n^bb0({declared([left, right])}):")
        with self.scope():
            chosen = self.select(self.cast("arith.trunci", left, I1), left, right)
            self.line(f'"gpu.yield"({chosen}) : (i32) -> ()')
        self.line("} : (i32) -> i32")
        return result
