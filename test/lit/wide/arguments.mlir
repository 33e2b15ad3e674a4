// RUN: tuff-opt %s --gpu-kernel-outlining --bound-index-arguments | FileCheck %s

// What bounds the grid, a loop or a subscript stays an index, and so does the size of a memref.
// CHECK: gpu.func @f_kernel(%{{.*}}: index, %{{.*}}: index, %{{.*}}: index, %{{.*}}: i64,
// CHECK-SAME: %{{.*}}: index, %{{.*}}: memref<?xindex>)
// CHECK-SAME: tuff.largest_grid = array<i32: 0, 1, 1>
func.func @f(%out: memref<?xindex>, %other: memref<?xf32>, %n: index, %steps: index, %pitch: index,
             %seed: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %groups = arith.ceildivui %n, %c64 : index
  %size = memref.dim %other, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = arith.minui %bx, %n : index
    scf.for %k = %c0 to %steps step %c1 {
      %at = arith.muli %k, %pitch : index
      %mixed = arith.addi %seed, %i : index
      %slot = arith.remui %mixed, %size : index
      memref.store %slot, %out[%at] : memref<?xindex>
    }
    gpu.terminator
  }
  return
}
