// Matrices in a memref of vectors, chosen by a select and updated in place by 32 threads, however
// many subgroups those are. Each element is its own number, and the transpose is added to it.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run %s --target=vulkan1.0 | FileCheck %s
// CHECK: ( 9, 18, 27, 36 )
// CHECK-NEXT: ( 99, 108, 117, 126 )
!c = !gpu.mma_matrix<8x8xf32, "COp">
!table = memref<8x2xvector<4xf32>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c32 = arith.constant 32 : index
  %table = memref.alloc() : !table
  %first = arith.constant dense<[0.0, 1.0, 2.0, 3.0]> : vector<4xf32>
  %fours = arith.constant dense<4.0> : vector<4xf32>
  %end = affine.for %i = 0 to 16 iter_args(%numbers = %first) -> vector<4xf32> {
    affine.store %numbers, %table[%i floordiv 2, %i mod 2] : !table
    %next = arith.addf %numbers, %fours : vector<4xf32>
    affine.yield %next : vector<4xf32>
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %x = gpu.subgroup_mma_load_matrix %table[%c0, %c0] {leadDimension = 2 : index} : !table -> !c
    %y = gpu.subgroup_mma_load_matrix %table[%c0, %c0] {leadDimension = 2 : index, transpose} : !table -> !c
    %is_alone = arith.cmpi eq, %gx, %c1 : index
    %chosen = arith.select %is_alone, %y, %x : !c
    %sum = gpu.subgroup_mma_elementwise addf %x, %chosen : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %sum, %table[%c0, %c0] {leadDimension = 2 : index} : !c, !table
    gpu.terminator
  }
  %early = memref.load %table[%c1, %c0] : !table
  %late = memref.load %table[%c7, %c1] : !table
  vector.print %early : vector<4xf32>
  vector.print %late : vector<4xf32>
  return
}
