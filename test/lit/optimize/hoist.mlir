// RUN: tuff-opt %s --loop-invariant-code-motion | FileCheck %s

// CHECK-LABEL: @kernel(
// CHECK: arith.muli %arg1, %arg1
// CHECK-NEXT: arith.divsi %{{.*}}, %c3
// CHECK-NEXT: scf.for %[[I:.*]] = %arg1
// CHECK-NEXT:   arith.addi %{{.*}}, %[[I]]
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     arith.divsi %arg1, %arg2
// CHECK-NEXT:     arith.divsi %arg1, %c-1
// CHECK-NEXT:     memref.load
// CHECK-NEXT:     gpu.subgroup_reduce
gpu.module @kernels {
  gpu.func @kernel(%m: memref<i32>, %x: i32, %y: i32) kernel {
    %c3 = arith.constant 3 : i32
    %minus = arith.constant -1 : i32
    scf.for %i = %x to %y step %c3 : i32 {
      scf.for %j = %x to %y step %c3 : i32 {
        %square = arith.muli %x, %x : i32
        %third = arith.divsi %square, %c3 : i32
        %row = arith.addi %third, %i : i32
        %by_zero = arith.divsi %x, %y : i32
        %overflows = arith.divsi %x, %minus : i32
        %loaded = memref.load %m[] : memref<i32>
        %together = gpu.subgroup_reduce add %x : (i32) -> i32
      }
    }
    gpu.return
  }
}
