"""Reads and writes MLIR's generic form for cpu-oracle, with types as text."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field


class OracleError(Exception):
    """The program cannot be run."""


# Types, handled as text.

ASYNC_TOKEN = "!gpu.async.token"
MEMORY_SPACE = re.compile(r", #(?:gpu\.address_space|spirv\.storage_class)<\w+>")
WORKGROUP_SPACE = re.compile(r", (?:#gpu\.address_space<workgroup>|#spirv\.\w+<Workgroup>|3)>$")
PRIVATE_SPACE = re.compile(r", (?:#gpu\.address_space<private>|#spirv\.\w+<Private>|5)>$")
MMA_MATRIX = re.compile(r'!gpu\.mma_matrix<(\d+)x(\d+)x[su]?(\w+), "\w+">')


def split_commas(text: str) -> list[str]:
    """Split at the commas that are outside all brackets."""
    parts, depth, start = [], 0, 0
    for match in re.finditer(r"->|[<(\[{>)\]},]", text):
        token = match[0]
        depth += (token in "<([{") - (token in ">)]}")
        if token == "," and depth == 0:
            parts.append(text[start : match.start()].strip())
            start = match.end()
    return [*parts, text[start:].strip()] if text.strip() else []


def shape_and_element(shaped_type: str) -> tuple[list[str], str]:
    match = re.fullmatch(r"(?:memref|vector)<((?:[\d?]+x)*)(.*)>", shaped_type)
    if not match or match[2].startswith("*"):
        raise OracleError(f"expected a ranked type, found {shaped_type}")
    return match[1].split("x")[:-1], split_commas(match[2])[0]


def scalar_of(type_: str) -> str:
    return shape_and_element(type_)[1] if type_.startswith("vector<") else type_


def is_float(type_: str) -> bool:
    return scalar_of(type_).startswith(("f", "bf"))


def bit_width(scalar_type: str) -> int:
    match = re.fullmatch(r"[a-z]+(\d+)|index", scalar_type)
    if not match:
        raise OracleError(f"unsupported element type {scalar_type}")
    return int(match[1] or 64)


def storage_bytes(type_: str) -> int:
    """An upper bound on the memory that the CPU lowering gives a statically shaped type."""
    if not type_.startswith(("memref<", "vector<")):
        return 1 << ((bit_width(type_) - 1) // 8).bit_length()
    shape, element = shape_and_element(type_)
    if "?" in shape:
        raise OracleError(f"workgroup memory needs a static shape, found {type_}")
    padding = 2 if type_.startswith("vector<") else 1
    return math.prod(map(int, shape)) * storage_bytes(element) * padding


@dataclass(frozen=True)
class Matrix:
    """A !gpu.mma_matrix. Every lane holds all of it, as a flat row-major vector."""

    rows: int
    columns: int
    element: str
    unsigned: bool

    @staticmethod
    def parse(type_: str) -> Matrix:
        match = MMA_MATRIX.fullmatch(type_)
        assert match
        return Matrix(int(match[1]), int(match[2]), match[3], "xui" in type_)

    @property
    def vector(self) -> str:
        return f"vector<{self.rows * self.columns}x{self.element}>"

    @property
    def buffer(self) -> str:
        return f"memref<{self.rows}x{self.columns}x{self.element}>"


def to_cpu_types(text: str) -> str:
    text = MMA_MATRIX.sub(lambda match: Matrix.parse(match[0]).vector, text)
    return MEMORY_SPACE.sub("", text).replace(ASYNC_TOKEN, "i1")


# MLIR's generic form, as mlir-opt prints it: one op, block label or region boundary per line.


@dataclass(frozen=True)
class Value:
    name: str
    type: str


@dataclass
class Block:
    label: str
    arguments: list[Value]
    ops: list[Op] = field(default_factory=list)


@dataclass
class Op:
    name: str
    results: list[Value]
    operands: list[Value]
    properties: str  # The text between the operands and the regions.
    regions: list[list[Block]]
    attributes: str  # The text between the regions and the type.

    def find(self, pattern: str) -> str | None:
        match = re.search(pattern, self.properties + self.attributes)
        return match[1] if match else None

    def get(self, pattern: str) -> str:
        found = self.find(pattern)
        if found is None:
            raise OracleError(f"unsupported form of {self.name}: {self.properties}")
        return found

    def has_flag(self, name: str) -> bool:
        return self.find(rf"[{{ ]({re.escape(name)})[,}}]") is not None

    @property
    def symbol(self) -> str:
        return self.get(r'sym_name = "([^"]*)"')

    def operand_groups(self) -> list[list[Value]]:
        operands = iter(self.operands)
        sizes = self.get(r"operandSegmentSizes = array<i32: ([^>]*)>").split(",")
        return [list(itertools.islice(operands, int(size))) for size in sizes]

    def children(self) -> Iterator[Op]:
        for region in self.regions:
            for block in region:
                yield from block.ops

    def walk(self) -> Iterator[Op]:
        yield self
        for child in self.children():
            yield from child.walk()


def names(values: Sequence[Value]) -> str:
    return ", ".join(value.name for value in values)


def types(values: Sequence[Value]) -> str:
    return ", ".join(value.type for value in values)


def declarations(values: Sequence[Value]) -> str:
    return ", ".join(f"{value.name}: {value.type}" for value in values)


def value_names(text: str) -> list[str]:
    """Give each value its own name: `%7:2` defines `%v7_0` and `%v7_1`; `%7#1` is `%v7_1`."""
    found = []
    for name, mark, number in re.findall(r"%(\w+)(?:([:#])(\d+))?", text):
        indices = range(int(number)) if mark == ":" else [int(number or 0)]
        found += [f"%v{name}_{index}" for index in indices]
    return found


def parse_signature(text: str) -> tuple[list[str], list[str]]:
    """Split `(a, b) -> (c, d)` into operand and result types."""
    for arrow in re.finditer(r"\) -> ", text):
        operands, results = text[1 : arrow.start()], text[arrow.end() :]
        if operands.count("(") == operands.count(")"):
            results = results[1:-1] if results.startswith("(") else results
            return split_commas(operands), split_commas(results)
    raise OracleError(f"cannot parse the type {text}")


def parse_op(line: str, lines: Iterator[str]) -> Op:
    match = re.fullmatch(r'(?:(%[^"]*) = )?"([\w.]+)"\(([^)]*)\)(.*)', line)
    if not match:
        raise OracleError(f"cannot parse the line {line}")
    rest = match[4]
    regions: list[list[Block]] = []
    if rest.endswith(" ({"):
        properties = rest.removesuffix(" ({")
        regions, rest = parse_regions(lines)
        attributes, _, signature = rest.rpartition(" : (")
    else:
        attributes = ""
        properties, _, signature = rest.rpartition(" : (")
    operand_types, result_types = parse_signature("(" + signature)
    results = [Value(*p) for p in zip(value_names(match[1] or ""), result_types, strict=True)]
    operands = [Value(*p) for p in zip(value_names(match[3]), operand_types, strict=True)]
    return Op(match[2], results, operands, properties, regions, attributes)


def parse_regions(lines: Iterator[str]) -> tuple[list[list[Block]], str]:
    """Parse up to the closing `})`; return the regions and the rest of that line."""
    regions: list[list[Block]] = [[]]
    for line in lines:
        if line.startswith("})"):
            return regions, line[2:]
        if line == "}, {":
            regions.append([])
        elif label := re.fullmatch(r"(\^\w+)(?:\((.*)\))?:(?:\s*//.*)?", line):
            pairs = [argument.split(": ", 1) for argument in split_commas(label[2] or "")]
            arguments = [Value(value_names(name)[0], type_) for name, type_ in pairs]
            regions[-1].append(Block(label[1], arguments))
        else:
            if not regions[-1]:
                regions[-1].append(Block("^bb0", []))
            regions[-1][-1].ops.append(parse_op(line, lines))
    raise OracleError("unterminated region")
