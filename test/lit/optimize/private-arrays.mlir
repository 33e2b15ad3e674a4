// RUN: tuff-opt %s --unroll-loops="limit=0" --promote-private-arrays --canonicalize | FileCheck %s
// RUN: tuff-opt %s --unroll-loops | FileCheck %s --check-prefix=SMALL
// RUN: not tuff-opt %s --unroll-loops="limit=many" 2>&1 | FileCheck %s --check-prefix=LIMIT
// LIMIT: must be a number of ops, not 'many'

gpu.module @kernels {
  // Only the loops that index the array are unrolled, and the other carries its elements.
  // CHECK-LABEL: @tile(
  // CHECK-NOT: memref.alloca
  // CHECK: %[[SUMS:.*]]:2 = scf.for %{{.*}} = %c0 to %c100
  // CHECK-NOT: scf.for
  // CHECK: %[[ALL:.*]] = vector.from_elements %[[SUMS]]#0, %[[SUMS]]#1
  // CHECK: vector.store %[[ALL]]
  gpu.func @tile(%m: memref<100x2xf32>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c100 = arith.constant 100 : index
    %zeros = arith.constant dense<0.0> : vector<2xf32>
    %sums = memref.alloca() : memref<2xf32>
    vector.store %zeros, %sums[%c0] : memref<2xf32>, vector<2xf32>
    scf.for %k = %c0 to %c100 step %c1 {
      scf.for %j = %c0 to %c2 step %c1 {
        %x = memref.load %m[%k, %j] : memref<100x2xf32>
        %old = memref.load %sums[%j] : memref<2xf32>
        %new = arith.addf %old, %x : f32
        memref.store %new, %sums[%j] : memref<2xf32>
      }
    }
    %all = vector.load %sums[%c0] : memref<2xf32>, vector<2xf32>
    vector.store %all, %m[%c0, %c0] : memref<100x2xf32>, vector<2xf32>
    gpu.return
  }

  // One subscript that is not constant keeps the whole array in memory.
  // CHECK-LABEL: @dynamic(
  // CHECK: memref.alloca
  // CHECK: scf.for
  // SMALL-LABEL: @dynamic(
  // SMALL-NOT: scf.for
  // SMALL-COUNT-2: memref.store %arg2
  gpu.func @dynamic(%out: memref<f32>, %i: index, %x: f32) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %array = memref.alloca() : memref<4xf32>
    scf.for %j = %c0 to %c2 step %c1 {
      %place = arith.addi %i, %j : index
      memref.store %x, %array[%place] : memref<4xf32>
    }
    %y = memref.load %array[%c1] : memref<4xf32>
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}
