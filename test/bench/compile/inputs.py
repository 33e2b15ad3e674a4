"""The modules that compile speed is measured on. Each function makes one of a given size."""

from collections.abc import Callable, Iterable
from pathlib import Path
from string import Template

MATVEC = Template((Path(__file__).parent / "matvec.mlir.in").read_text())
BUFFER = "memref<4096xi32>"
TENSOR = "tensor<64x64xf32>"


def container(body: Iterable[str]) -> str:
    return "module attributes {gpu.container_module} {\n" + "".join(body) + "}\n"


def kernel(lines: Iterable[str], arguments: str = "") -> str:
    """A kernel whose `lines` start from the value %v0."""
    return f"""gpu.module @m {{
gpu.func @k(%m: {BUFFER}, %n: index{arguments}) kernel
    attributes {{known_block_size = array<i32: 64, 1, 1>}} {{
%t = gpu.thread_id x
%v0 = memref.load %m[%t] : {BUFFER}
{"".join(lines)}gpu.return
}}
}}
"""


def store(value: str, index: str = "%t") -> str:
    return f"memref.store {value}, %m[{index}] : {BUFFER}\n"


def many_kernels(count: int) -> str:
    """Distinct kernels of 40 ops, which upstream compiles too."""
    return container(MATVEC.substitute(i=i, n=1000 + i, m=301 + i % 97) for i in range(count))


def one_huge_block(count: int) -> str:
    lines = (
        f"%i{i} = arith.index_cast %v{i} : i32 to index\n"
        f"%x{i} = memref.load %m[%i{i}] : {BUFFER}\n"
        f"%v{i + 1} = arith.addi %x{i}, %v{i // 2} : i32\n" + store(f"%v{i + 1}")
        for i in range(count)
    )
    return container([kernel(lines)])


def many_blocks(count: int) -> str:
    """A row of diamonds, some of which can leave the kernel early."""
    lines = (
        f"%c{i} = arith.cmpi slt, %v{i}, %v0 : i32\n"
        f"cf.cond_br %c{i}, ^then{i}, ^join{i}(%v{i} : i32)\n"
        f"^then{i}:\n%w{i} = arith.muli %v{i}, %v0 : i32\n{store(f'%w{i}')}"
        f"%d{i} = arith.cmpi eq, %w{i}, %v0 : i32\n"
        f"cf.cond_br %d{i}, {f'^join{i}(%v0 : i32)' if i % 16 else '^exit'},"
        f" ^join{i}(%w{i} : i32)\n"
        f"^join{i}(%v{i + 1}: i32):\n"
        for i in range(count)
    )
    return container([kernel([*lines, "cf.br ^exit\n^exit:\n"])])


def many_loops(count: int) -> str:
    lines = (
        f"%v{i + 1} = scf.for %k = %t to %n step %n iter_args(%a = %v{i}) -> i32 {{\n"
        f"%x = memref.load %m[%k] : {BUFFER}\n%b = arith.addi %a, %x : i32\n"
        f"scf.yield %b : i32\n}}\n" + store(f"%v{i + 1}")
        for i in range(count)
    )
    return container([kernel(lines)])


def many_constants_and_types(count: int) -> str:
    def lines(i: int) -> str:
        view = f"memref<1xi32, strided<[{i + 1}], offset: {i % 4096}>>"
        return (
            f"%c{i} = arith.constant {i * 7 + 3} : i32\n"
            f"%s{i} = memref.subview %m[{i % 4096}] [1] [{i + 1}] : {BUFFER} to {view}\n"
            f"memref.store %c{i}, %s{i}[%t] : {view}\n"
        )

    return container([kernel(map(lines, range(count)))])


def deep_chain(count: int) -> str:
    """Index arithmetic, which the most analyses look through."""
    ops = ["addi", "muli", "xori", "subi", "minui"]
    lines = (
        f"%i{i + 1} = arith.{ops[i % len(ops)]} %i{i}, {'%t' if i % 3 else '%n'} : index\n"
        for i in range(count)
    )
    first = "%i0 = arith.index_cast %v0 : i32 to index\n"
    return container([kernel([first, *lines, store("%v0", f"%i{count}")])])


def many_arrays(count: int) -> str:
    """Private arrays, and a chain of selects between two of them, used from its far end."""
    array = "memref<4xi32>"
    start = (
        "%p = arith.cmpi ult, %t, %n : index\n"
        f"%s0 = memref.alloca() : {array}\n%other = memref.alloca() : {array}\n"
    )
    lines = (
        f"%s{i + 1} = arith.select %p, %s{i}, %other : {array}\n"
        f"%a{i} = memref.alloca() : {array}\nmemref.store %v{i}, %a{i}[%t] : {array}\n"
        f"%v{i + 1} = memref.load %a{i}[%n] : {array}\n"
        for i in range(count)
    )
    uses = (f"memref.store %v{i}, %s{i + 1}[%t] : {array}\n" for i in reversed(range(count)))
    end = f"%last = memref.load %other[%n] : {array}\n" + store("%last")
    return container([kernel([start, *lines, *uses, end])])


def many_launches(count: int) -> str:
    """Half are launches of one kernel, and half have a body to be outlined."""
    launches = (
        "gpu.launch_func @m::@k blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1)"
        f" args(%m : {BUFFER}, %n : index)\n"
        "gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %c1, %gz = %c1)"
        " threads(%t, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {\n"
        f"%v = arith.constant {i} : i32\n{store('%v')}gpu.terminator\n}}\n"
        for i in range(count // 2)
    )
    start = (
        f"func.func @main(%n: index) {{\n%m = gpu.alloc () : {BUFFER}\n"
        "%c1 = arith.constant 1 : index\n%c64 = arith.constant 64 : index\n"
    )
    return container([kernel([store("%v0", "%n")]), start, *launches, "return\n}\n"])


def many_arguments(count: int) -> str:
    """Each gets a limit on its launches."""
    lines = (
        f"%q{i} = arith.divui %p{i}, %n : index\n" + store("%v0", f"%q{i}") for i in range(count)
    )
    return container([kernel(lines, "".join(f", %p{i}: index" for i in range(count)))])


def wide_vectors(lanes: int) -> str:
    vector = f"vector<{lanes}xi32>"
    mask = ", ".join(str(i * 7919 % (2 * lanes)) for i in range(lanes))
    lines = [
        f"%x = vector.load %m[%t] : {BUFFER}, {vector}\n",
        "%first = vector.broadcast %v0 : i32 to vector<i32>\n",
        "%sums, %last = vector.scan <add>, %x, %first"
        f" {{inclusive = true, reduction_dim = 0 : i64}} : {vector}, vector<i32>\n",
        f"%y = vector.shuffle %x, %sums [{mask}] : {vector}, {vector}\n",
        f"vector.store %y, %m[%n] : {BUFFER}, {vector}\n",
    ]
    return container([kernel(lines)])


def model(lines: Iterable[str], result: str, result_type: str = TENSOR) -> str:
    """A function on tensors, whose `lines` start from %v0 and may write to %empty."""
    return f"""func.func @main(%v0: {TENSOR}) -> {result_type} {{
%empty = tensor.empty() : {TENSOR}
{"".join(lines)}return {result} : {result_type}
}}
"""


def add(result: str, x: str, y: str) -> str:
    ins = f"ins({x}, {y} : {TENSOR}, {TENSOR})"
    return f"{result} = linalg.add {ins} outs(%empty : {TENSOR}) -> {TENSOR}\n"


def many_tensor_ops(count: int) -> str:
    return model((add(f"%v{i + 1}", f"%v{i}", f"%v{i // 2}") for i in range(count)), f"%v{count}")


def many_weights(count: int) -> str:
    weights = (
        f"ml_program.global private @w{i}(#ml_program.extern<{TENSOR}>) : {TENSOR}\n"
        for i in range(count)
    )
    lines = (
        f"%w{i} = ml_program.global_load_const @w{i} : {TENSOR}\n"
        + add(f"%v{i + 1}", f"%v{i}", f"%w{i}")
        for i in range(count)
    )
    return "".join(weights) + model(lines, f"%v{count}")


def wide_concat(count: int) -> str:
    whole = f"tensor<{64 * count}x64xf32>"
    pieces = (add(f"%v{i + 1}", f"%v{i}", "%v0") for i in range(count))
    names = ", ".join(f"%v{i + 1}" for i in range(count))
    join = f"%all = tensor.concat dim(0) {names} : ({', '.join([TENSOR] * count)}) -> {whole}\n"
    return model([*pieces, join], "%all", whole)


# Each with its usual size.
GROWING: dict[str, tuple[Callable[[int], str], int]] = {
    "many kernels": (many_kernels, 1000),
    "one huge block": (one_huge_block, 5000),
    "many blocks": (many_blocks, 2000),
    "many loops": (many_loops, 2000),
    "many constants and types": (many_constants_and_types, 5000),
    "a deep chain of values": (deep_chain, 20000),
    "many arrays": (many_arrays, 2000),
    "many launches": (many_launches, 2000),
    "many arguments": (many_arguments, 400),
    "wide vectors": (wide_vectors, 6500),
}
# These are compiled to programs.
GROWING_MODELS: dict[str, tuple[Callable[[int], str], int]] = {
    "many tensor ops": (many_tensor_ops, 1000),
    "many weights": (many_weights, 1000),
    "a wide concat": (wide_concat, 1000),
}
