#!/usr/bin/env python3
"""Read SPIR-V assembly and print the offsets and strides of each buffer, by binding."""

import re
import sys

text = sys.stdin.read()
types = {m[1]: m[2].split() for m in re.finditer(r"(%\S+) = (Op(?:Type|Variable).*)", text)}
strides = dict(re.findall(r"OpDecorate (%\S+) ArrayStride (\d+)", text))
offsets = {
    (m[1], int(m[2])): m[3]
    for m in re.finditer(r"OpMemberDecorate (%\S+) (\d+) Offset (\d+)", text)
}


def describe(name: str) -> str:
    kind, *parts = types[name]
    if kind == "OpVariable":
        return describe(parts[0])
    if kind == "OpTypePointer":
        return describe(parts[1])
    if kind == "OpTypeStruct":
        members = (f"{offsets[name, i]}: {describe(part)}" for i, part in enumerate(parts))
        return "{" + ", ".join(members) + "}"
    if kind in ("OpTypeArray", "OpTypeRuntimeArray"):
        return f"[{describe(parts[0])} every {strides[name]}]"
    if kind == "OpTypeVector":
        return f"{parts[1]} x {describe(parts[0])}"
    return f"{parts[0]} bits"


bindings = re.findall(r"OpDecorate (%\S+) Binding (\d+)", text)
for variable, binding in sorted(bindings, key=lambda pair: int(pair[1])):
    print(f"binding {binding}: {describe(variable)}")
