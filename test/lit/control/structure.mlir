// RUN: tuff-opt %s --structure-control-flow --canonicalize --split-input-file \
// RUN:   --verify-diagnostics | FileCheck %s

// The barrier comes after the branch, once, where all threads are together.
// CHECK-LABEL: @diamond(
// CHECK: %[[JOINED:.*]] = scf.if %arg0 -> (i32) {
// CHECK:   arith.muli
// CHECK: } else {
// CHECK-NEXT: scf.yield %arg1
// CHECK-NEXT: }
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: gpu.return %[[JOINED]]
gpu.module @kernels {
  gpu.func @diamond(%c: i1, %x: i32) -> i32 {
    cf.cond_br %c, ^square, ^join(%x : i32)
  ^square:
    %y = arith.muli %x, %x : i32
    cf.br ^join(%y : i32)
  ^join(%z: i32):
    gpu.barrier
    gpu.return %z : i32
  }
}

// A value leaves its loop as a result, and no block number is left.
// CHECK-LABEL: @loop(
// CHECK: %[[LAST:.*]] = scf.while (%[[X:.*]] = %arg0) : (i32) -> i32
// CHECK-NEXT: %[[NEXT:.*]] = arith.addi %[[X]], %[[X]]
// CHECK-NEXT: %[[MORE:.*]] = arith.cmpi slt, %[[NEXT]], %arg1
// CHECK-NEXT: scf.condition(%[[MORE]]) %[[NEXT]]
// CHECK: return %[[LAST]]
func.func @loop(%first: i32, %limit: i32) -> i32 {
  cf.br ^body(%first : i32)
^body(%x: i32):
  %next = arith.addi %x, %x : i32
  %more = arith.cmpi slt, %next, %limit : i32
  cf.cond_br %more, ^body(%next : i32), ^done(%next : i32)
^done(%last: i32):
  return %last : i32
}

// The block that two cases share is not copied.
// CHECK-LABEL: @shared_case(
// CHECK: scf.index_switch
// CHECK: case -1
// CHECK: scf.if
// CHECK-NEXT: vector.print
// CHECK-NOT: vector.print
func.func @shared_case(%x: i8) {
  cf.switch %x : i8, [default: ^done, 255: ^show, 3: ^show]
^show:
  vector.print %x : i8
  cf.br ^done
^done:
  return
}

// CHECK-LABEL: @endless(
// CHECK: scf.condition(%true)
// CHECK: return
func.func @endless(%x: i32) -> i32 {
  cf.br ^again
^again:
  vector.print %x : i32
  cf.br ^again
}

// -----
func.func @irreducible(%c: i1) {
  cf.cond_br %c, ^left, ^right
^left:
  cf.br ^right
^right:
  // expected-error @below {{irreducible}}
  cf.cond_br %c, ^left, ^done
^done:
  return
}
