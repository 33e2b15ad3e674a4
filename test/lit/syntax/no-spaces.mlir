// A word may follow the closing bracket of a type or an attribute that tuff keeps as text.

// RUN: tuff-opt %s --allow-unregistered-dialect --mlir-print-debuginfo | FileCheck %s

// CHECK: @declared() -> !x.t<1> attributes {a}
func.func private @declared() -> !x.t<1>attributes {a}

// CHECK: "x.y"() : () -> !x.t<long_word> loc(
func.func @located() {
  %0 = "x.y"() : () -> !x.t<long_word>loc("a":1:1)
  return
}
