// RUN: tuff-opt %s --cse | FileCheck %s

// CHECK-LABEL: @scopes(
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: scf.if
// CHECK-NEXT:   %[[INNER:.*]] = arith.muli %[[SUM]], %[[SUM]]
// CHECK: %[[OUTER:.*]] = arith.muli %[[SUM]], %[[SUM]]
// CHECK: return %[[OUTER]]
func.func @scopes(%c: i1, %x: i32, %y: i32) -> i32 {
  %a = arith.addi %x, %y : i32
  scf.if %c {
    %b = arith.addi %y, %x : i32
    %p = arith.muli %a, %b : i32
    vector.print %p : i32
  }
  %q = arith.muli %a, %a : i32
  return %q : i32
}

gpu.module @kernels {
  // CHECK-LABEL: @loads(
  gpu.func @loads(%a: memref<f32>, %b: memref<f32>, %apart: memref<f32> {llvm.noalias}, %n: index)
      kernel {
    // CHECK-NEXT: %[[FIRST:.*]] = memref.load %arg0
    // CHECK-NEXT: memref.store %[[FIRST]], %arg2
    // CHECK-NEXT: memref.store %[[FIRST]], %arg1
    %first = memref.load %a[] : memref<f32>
    memref.store %first, %apart[] : memref<f32>
    %same = memref.load %a[] : memref<f32>
    memref.store %same, %b[] : memref<f32>

    // %b may be %a, but is not %apart.
    // CHECK-NEXT: %[[CHANGED:.*]] = memref.load %arg0
    // CHECK-NEXT: arith.addf %[[CHANGED]], %[[FIRST]]
    %changed = memref.load %a[] : memref<f32>
    %stored = memref.load %apart[] : memref<f32>
    %sum = arith.addf %changed, %stored : f32

    // A store later in a loop comes before its next iteration.
    // CHECK-NEXT: scf.for
    // CHECK-NEXT: memref.load %arg0
    scf.for %i = %n to %n step %n {
      %old = memref.load %a[] : memref<f32>
      %new = arith.addf %old, %sum : f32
      memref.store %new, %a[] : memref<f32>
    }

    // CHECK: gpu.barrier
    // CHECK-NEXT: memref.load %arg2
    gpu.barrier
    %others = memref.load %apart[] : memref<f32>
    gpu.return
  }
}
