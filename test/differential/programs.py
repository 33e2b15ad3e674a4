"""A whole program for some seeds: it fills buffers, runs each kernel and prints checksums."""

from __future__ import annotations

from emitter import I32, Type, Value
from kernels import (
    ALL_THREADS,
    COLUMNS,
    GROUPS,
    ROWS,
    SLOTS,
    STORED,
    TABLES,
    Kernel,
    input_type,
    output_type,
)  # fmt: skip
from values import WORD_EDGES, Values

LINES_A_SEED = 3


def filler(scalar: str) -> str:
    code = Values(0)
    position = code.cast("arith.index_cast", Value("%i", Type("index")), I32)
    spread = code.apply(
        "arith.muli", code.apply("arith.addi", position, Value("%salt", I32)), -1640531535
    )
    word = code.apply("arith.xori", spread, code.apply("arith.shrui", spread, 15))
    if scalar == "i1":
        value = code.cast("arith.trunci", word, Type("i1"))
    elif scalar in ("i64", "index"):
        wide = code.convert(word, Type(scalar))
        value = code.apply("arith.shli", wide, code.apply("arith.andi", wide, 17))
    else:
        value = code.convert(word, Type(scalar))
    body = "\n".join(code.lines)
    return f"""func.func @filled_{scalar}(%size: index, %salt: i32) -> memref<?x{scalar}> {{
  %data = memref.alloc(%size) : memref<?x{scalar}>
  affine.for %i = 0 to %size {{
{body}
    memref.store {value}, %data[%i] : memref<?x{scalar}>
  }}
  return %data : memref<?x{scalar}>
}}
"""


def reporter(scalar: str) -> str:
    code = Values(0)
    word = code.word_of(code.op(f"memref.load %data[%i] : memref<?x{scalar}>", Type(scalar)))
    total = code.apply("arith.addi", code.apply("arith.muli", Value("%so_far", I32), 1000003), word)
    body = "\n".join(code.lines)
    return f"""func.func @report_{scalar}(%data: memref<?x{scalar}>) {{
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %data, %c0 : memref<?x{scalar}>
  %sum = affine.for %i = 0 to %size iter_args(%so_far = %zero) -> i32 {{
{body}
    affine.yield {total} : i32
  }}
  vector.print %sum : i32
  return
}}
"""


def buffer(name: str, scalar: str, sizes: list[int], salt: int) -> str:
    """Defines %NAME_flat, and %NAME with the sizes."""
    count = sizes[0] * sizes[1] if len(sizes) == 2 else sizes[0]
    strides = [*sizes[1:], 1]
    shaped = f"memref<{'x'.join(map(str, sizes))}x{scalar}>"
    return f"""  %{name}_size = arith.constant {count} : index
  %{name}_salt = arith.constant {salt} : i32
  %{name}_flat = func.call @filled_{scalar}(%{name}_size, %{name}_salt) : (index, i32) -> memref<?x{scalar}>
  %{name} = memref.reinterpret_cast %{name}_flat to offset: [0], sizes: {sizes}, strides: {strides}
      : memref<?x{scalar}> to {shaped}
"""  # noqa: E501


def seed_functions(seed: int, may_diverge: bool) -> str:
    kernel = Kernel(seed, may_diverge)
    read, written = kernel.read.scalar, kernel.written.scalar
    parameters = {
        "%in": input_type(read), "%other": input_type(read), "%out": output_type(written),
        "%alias": output_type(written), "%counts": "memref<6x4xi32>", "%tables": TABLES,
        "%digests": f"memref<{ALL_THREADS}xi32>", "%number": "i32", "%large": "index",
    }  # fmt: skip
    buffers = [
        ("in", read, [ROWS, COLUMNS]), ("other", read, [ROWS, COLUMNS]),
        ("out", written, [SLOTS, ALL_THREADS]), ("counts", "i32", [6, 4]),
        ("digests", "i32", [ALL_THREADS]), *((f"table{i}", "i32", [5 + 7 * i]) for i in range(3)),
    ]  # fmt: skip
    definitions = "".join(buffer(*each, 1000 * i + seed % 1000) for i, each in enumerate(buffers))
    declarations = ", ".join(f"{name}: {type_}" for name, type_ in parameters.items())
    body = "\n".join(kernel.lines)
    return f"""func.func @launch_{seed}({declarations}) {{
  %c1 = arith.constant 1 : index
  %groups = arith.constant {GROUPS} : index
  %columns = arith.constant {kernel.columns} : index
  %rows = arith.constant {kernel.rows} : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %columns, %sy = %rows, %sz = %c1)
             workgroup(%shared : {kernel.shared_type}) {{
    %private = memref.alloca() : {kernel.private_type}
{body}
    gpu.terminator
  }}
  return
}}
func.func @seed_{seed}() {{
{definitions}  %tables = memref.alloca() : {TABLES}
  affine.store %table0_flat, %tables[0] : {TABLES}
  affine.store %table1_flat, %tables[1] : {TABLES}
  affine.store %table2_flat, %tables[2] : {TABLES}
  %number = arith.constant {kernel.random.randint(-1000, 1000)} : i32
  %large = arith.constant {kernel.random.choice(WORD_EDGES) + kernel.random.randint(-2, 1)} : index
  func.call @launch_{seed}({", ".join(parameters).replace("%alias", "%out")})
      : ({", ".join(parameters.values())}) -> ()
  func.call @report_i32(%digests_flat) : (memref<?xi32>) -> ()
  func.call @report_{written}(%out_flat) : (memref<?x{written}>) -> ()
  func.call @report_i32(%counts_flat) : (memref<?xi32>) -> ()
  return
}}
"""


def program(seeds: list[int], may_diverge: bool) -> str:
    calls = "".join(f"  func.call @seed_{seed}() : () -> ()\n" for seed in seeds)
    return (
        "".join(seed_functions(seed, may_diverge) for seed in seeds)
        + "".join(filler(scalar) + reporter(scalar) for scalar in STORED)
        + f"func.func @main() {{\n{calls}  return\n}}\n"
    )
