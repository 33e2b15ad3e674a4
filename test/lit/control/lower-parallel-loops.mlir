// RUN: tuff-opt %s --lower-parallel-loops | FileCheck %s

// CHECK-LABEL: @reduce(
// CHECK-SAME: %[[N:[^:]*]]: index, %[[FIRST:.*]]: index
// CHECK: %[[ALL:.*]] = scf.for {{.*}} iter_args(%[[OUTER:.*]] = %[[FIRST]])
// CHECK:   %[[ROW:.*]] = scf.for %[[J:.*]] = {{.*}} iter_args(%[[INNER:.*]] = %[[OUTER]])
// CHECK:     %[[SUM:.*]] = arith.muli %[[INNER]], %[[J]]
// CHECK:     scf.yield %[[SUM]]
// CHECK:   scf.yield %[[ROW]]
// CHECK: return %[[ALL]]
func.func @reduce(%n: index, %first: index) -> index {
  %r = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%first) -> index {
    scf.reduce(%j : index) {
    ^combine(%a: index, %b: index):
      %product = arith.muli %a, %b : index
      scf.reduce.return %product : index
    }
  }
  return %r : index
}

// CHECK-LABEL: @forall(
// CHECK-SAME: %[[N:.*]]: index
// CHECK: scf.for %[[I:.*]] = %c1 to %[[N]] step %c2
// CHECK-NEXT: vector.print %[[I]]
func.func @forall(%n: index) {
  scf.forall (%i) = (1) to (%n) step (2) {
    scf.execute_region {
      vector.print %i : index
      scf.yield
    }
  }
  return
}

// The host needs a scope to give its stack back.
// CHECK-LABEL: @scopes(
// CHECK: memref.alloca_scope
// CHECK: gpu.func @kernel
// CHECK-NEXT: gpu.barrier
func.func @scopes() {
  memref.alloca_scope { %m = memref.alloca() : memref<4xf32> }
  return
}
gpu.module @kernels {
  gpu.func @kernel() kernel {
    memref.alloca_scope { gpu.barrier }
    gpu.return
  }
}
