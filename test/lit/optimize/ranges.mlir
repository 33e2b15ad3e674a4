// RUN: tuff-opt %s --canonicalize | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: @thread(
  // CHECK: %[[T:.*]] = gpu.thread_id x
  // CHECK-NEXT: %[[ROW:.*]] = arith.shrui %[[T]], %c4
  // CHECK-NEXT: %[[COLUMN:.*]] = arith.remui %[[T]], %c7
  // CHECK-NEXT: memref.store %[[T]], %arg0[%[[ROW]], %[[COLUMN]]]
  gpu.func @thread(%out: memref<4x7xindex>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c7 = arith.constant 7 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %t = gpu.thread_id x
    %row = arith.divsi %t, %c16 : index
    %column = arith.remsi %t, %c7 : index
    %same = arith.remsi %t, %c64 : index
    %inside = arith.cmpi slt, %t, %c64 : index
    scf.if %inside {
      memref.store %same, %out[%row, %column] : memref<4x7xindex>
    }
    gpu.return
  }

  // This product may wrap to a negative number.
  // CHECK-LABEL: @may_wrap(
  // CHECK: arith.divsi
  gpu.func @may_wrap(%out: memref<index>) kernel {
    %c3 = arith.constant 3 : index
    %large = arith.constant 5000000000 : index
    %block = gpu.block_id x
    %first = arith.muli %block, %large : index
    %third = arith.divsi %first, %c3 : index
    memref.store %third, %out[] : memref<index>
    gpu.return
  }
}

// A counter from zero is never negative, and a value that grows by fours stays a multiple of four.
// CHECK-LABEL: @loop(
// CHECK: scf.for %[[I:.*]] = %c0
// CHECK-NEXT: %[[LOW:.*]] = arith.andi %[[I]], %c3
// CHECK-NEXT: vector.print %[[LOW]]
// CHECK-NEXT: vector.print %c0
func.func @loop(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%offset = %c4) -> index {
    %rest = arith.remsi %i, %c4 : index
    vector.print %rest : index
    %none = arith.remsi %offset, %c4 : index
    vector.print %none : index
    %next = arith.addi %offset, %c4 : index
    scf.yield %next : index
  }
  return
}
