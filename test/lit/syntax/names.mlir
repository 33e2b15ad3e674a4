// RUN: tuff-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: not tuff-opt %s 2>&1 | FileCheck %s --check-prefix=UNREGISTERED

// CHECK:      module {
// CHECK-NEXT:   func.func @names(%arg0: i32) -> i32 {
// CHECK-NEXT:     %c0 = arith.constant 0 : index
// CHECK-NEXT:     %c0_0 = arith.constant 0 : index
// CHECK-NEXT:     %c-1_i32 = arith.constant -1 : i32
// CHECK-NEXT:     %true = arith.constant true
// CHECK-NEXT:     %cst = arith.constant 1.000000e+00 : f32
// CHECK-NEXT:     %0:2 = arith.mulsi_extended %arg0, %c-1_i32 : i32
// CHECK-NEXT:     scf.for %arg1 = %c0 to %c0 step %c0_0 {
// CHECK-NEXT:       %cst_1 = arith.constant 2.000000e+00 : f32
// CHECK-NEXT:       %1 = func.call @names(%0#1) : (i32) -> i32
// CHECK-NEXT:     }
// CHECK-NEXT:     return %0#0 : i32
func.func @names(%größe: i32) -> i32 {
  %a = arith.constant 0 : index
  %b = arith.constant 0 : index
  %minus-one = arith.constant -1 : i32
  %yes = arith.constant true
  %f = arith.constant 1.0 : f32
  %low, %high = arith.mulsi_extended %größe, %minus-one : i32
  scf.for %i = %a to %a step %b {
    %g = arith.constant 2.0 : f32
    %r = func.call @names(%high) : (i32) -> i32
  }
  func.return %low : i32
}

// A value may be used above its definition, and a nested region has labels of its own.
// CHECK-LABEL: @forward
// CHECK:      ^bb1:
// CHECK-NEXT:   return %0#1 : i32
// CHECK-NEXT: ^bb2:
// CHECK:          cf.br ^bb1
// CHECK-NEXT:   ^bb1:
// CHECK:        cf.br ^bb1
func.func @forward(%x: i32) -> i32 {
  cf.br ^define
^use:
  return %pair#1 : i32
^define:
  %pair:2 = scf.execute_region -> (i32, i32) {
    cf.br ^use
  ^use:
    scf.yield %x, %x : i32, i32
  }
  cf.br ^use
}

// CHECK:      "other.graph"() <{size = 2 : i64}> ({
// CHECK-NEXT:   %0 = "other.loop"(%0) : (i1) -> i1
// CHECK-NEXT: }, {
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0:
// CHECK-NEXT: }) {note} : () -> ()
// UNREGISTERED: names.mlir:[[@LINE+1]]:1: error: the op 'other.graph' is from a dialect {{.*}} --allow-unregistered-dialect
"other.graph"() <{size = 2}> ({
  %self = "other.loop"(%self) : (i1) -> i1
}, {}, {^empty:}) {note} : () -> ()
