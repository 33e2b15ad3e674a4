"""Usage: compare_minifloats.py MLIR_OPT TUFF_RUN [FLAG...]

Compares casts to and from each float of 4, 6 and 8 bits with upstream's, bit for bit. Every value
is widened to f32. Every value, every tie between two and the f32s on each side of those are
narrowed, and so are numbers out of range.

Upstream folds a widening, and rounds a literal. It has no folding for the narrowing to f8E8M0FNU,
which --arith-expand turns into arithmetic that does fold.
"""

import math
import re
import struct
import subprocess
import sys

FORMATS = [
    "f8E5M2",
    "f8E4M3",
    "f8E3M4",
    "f8E4M3FN",
    "f8E5M2FNUZ",
    "f8E4M3FNUZ",
    "f8E4M3B11FNUZ",
    "f8E8M0FNU",
    "f6E2M3FN",
    "f6E3M2FN",
    "f4E2M1FN",
]
SIGN = 1 << 31


def run(command: list[str], text: str) -> str:
    return subprocess.run(command, input=text, text=True, stdout=subprocess.PIPE, check=True).stdout


def number(word: int) -> float:
    return float(struct.unpack("f", struct.pack("I", word))[0])


def word_of(value: float) -> int:
    return int(struct.unpack("I", struct.pack("f", value))[0])


def folded(mlir_opt: str, values: list[str], types: list[str], cast: str) -> list[int]:
    """Upstream's bits for a constant of the first type, cast to the second if there is one."""
    width = 32 if types[-1] == "f32" else int(types[-1][1])
    text = "".join(
        f"""func.func @f{i}() -> i{width} {{
          %x = arith.constant {value} : {types[0]}
          %y = arith.{cast} %x : {types[0]} to {types[-1]}
          %z = arith.bitcast %y : {types[-1]} to i{width}
          return %z : i{width}
        }}
        """
        for i, value in enumerate(values)
    )
    flags = ["--arith-expand=include-f8e8m0=true"] if cast == "truncf" else []
    constants = re.findall(r"arith.constant (\S+)", run([mlir_opt, *flags, "--canonicalize"], text))
    # A signalling NaN does not fold, and stays in hex.
    return [word_of(math.nan) if "x" in item else int(item) % (1 << width) for item in constants]


def hard_cases(words: list[int]) -> list[int]:
    sizes = sorted({number(word & ~SIGN) for word in words if math.isfinite(number(word))})
    if sizes[0] == 0:
        sizes += [2 * sizes[-1] - sizes[-2], 4 * sizes[-1], 1e30]
    ties = [(low + high) / 2 for low, high in zip(sizes, sizes[1:], strict=False)]
    near = {max(word_of(size) + step, 0) for size in sizes + ties for step in (-1, 0, 1)}
    return [word | sign for word in sorted(near) for sign in (0, SIGN)]


def conversion(name: str, inputs: list[int], source: str, target: str) -> tuple[str, str]:
    """A global, and code that prints the bits of its elements after the cast."""
    count = len(inputs)
    cast, width = ("extf", 32) if target == "f32" else ("truncf", int(target[1]))
    memref, results = f"memref<{count}x{source}>", f"memref<{count}xi32>"
    widen = "bitcast" if width == 32 else "extui"
    declaration = f"memref.global @{name} : {memref} = dense<[{', '.join(map(hex, inputs))}]>\n"
    code = f"""scf.execute_region {{
      %in = memref.get_global @{name} : {memref}
      %out = memref.alloc() : {results}
      %n = arith.constant {count} : index
      gpu.launch blocks(%i, %j, %k) in (%a = %n, %b = %c1, %c = %c1)
                 threads(%u, %v, %w) in (%d = %c1, %e = %c1, %f = %c1) {{
        %x = memref.load %in[%i] : {memref}
        %y = arith.{cast} %x : {source} to {target}
        %z = arith.bitcast %y : {target} to i{width}
        %word = arith.{widen} %z : i{width} to i32
        memref.store %word, %out[%i] : {results}
        gpu.terminator
      }}
      scf.for %i = %c0 to %n step %c1 {{
        %word = memref.load %out[%i] : {results}
        vector.print %word : i32
      }}
      scf.yield
    }}
    """
    return declaration, code


def main() -> int:
    mlir_opt, *tuff_run = sys.argv[1:]
    pieces, cases = [], []
    for name in FORMATS:
        patterns = list(range(1 << int(name[1])))
        wide = folded(mlir_opt, [hex(bits) for bits in patterns], [name, "f32"], "extf")
        words = hard_cases(wide)
        if name == "f8E8M0FNU":
            words = [word for word in words if word < SIGN]  # it has no sign
            wide[-1] = word_of(math.nan)  # as --arith-expand has it; folding loses the payload
            narrow = folded(mlir_opt, [hex(word) for word in words], ["f32", name], "truncf")
        else:
            narrow = folded(mlir_opt, [f"{number(w):.17e}" for w in words], [name], "bitcast")
        for source, target, inputs, wanted in (
            (name, "f32", patterns, wide),
            ("f32", name, words, narrow),
        ):
            pieces.append(conversion(f"{source}_{target}", inputs, source, target))
            cases += [(source, target, *pair) for pair in zip(inputs, wanted, strict=True)]
    program = f"""{"".join(declaration for declaration, _ in pieces)}
      func.func @main() {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        {"".join(code for _, code in pieces)}
        return
      }}"""
    printed = [int(line) % (1 << 32) for line in run([*tuff_run, "-"], program).split()]
    wrong = 0
    for (source, target, given, right), got in zip(cases, printed, strict=True):
        both_nan = target == "f32" and math.isnan(number(right)) and math.isnan(number(got))
        if got != right and not both_nan:
            wrong += 1
            print(f"{given:#x} : {source} to {target} gives {got:#x}, not {right:#x}")
    print(f"{len(cases) - wrong} of {len(cases)} agree")
    return wrong != 0


if __name__ == "__main__":
    sys.exit(main())
