// Code for 32 lanes adds to a matrix once, though smaller subgroups each repeat it. The branch is
// the same for the whole workgroup, so it can hold a barrier.
// RUN: tuff-run %s | FileCheck %s
// CHECK: ( 9, 9, 9, 9 )

memref.global @a : memref<8x8xf16> = dense<1.0>
memref.global @c : memref<8x8xf32> = dense<1.0>
memref.global @n : memref<index> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %a = memref.get_global @a : memref<8x8xf16>
  %c = memref.get_global @c : memref<8x8xf32>
  %nn = memref.get_global @n : memref<index>
  %n = memref.load %nn[] : memref<index>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %in = arith.cmpi ult, %bx, %n : index
    scf.if %in {
      %x = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 8 : index}
          : memref<8x8xf16> -> !gpu.mma_matrix<8x8xf16, "AOp">
      %y = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 8 : index}
          : memref<8x8xf16> -> !gpu.mma_matrix<8x8xf16, "BOp">
      %z = gpu.subgroup_mma_load_matrix %c[%c0, %c0] {leadDimension = 8 : index}
          : memref<8x8xf32> -> !gpu.mma_matrix<8x8xf32, "COp">
      %d = gpu.subgroup_mma_compute %x, %y, %z
          : !gpu.mma_matrix<8x8xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp">
          -> !gpu.mma_matrix<8x8xf32, "COp">
      gpu.subgroup_mma_store_matrix %d, %c[%c0, %c0] {leadDimension = 8 : index}
          : !gpu.mma_matrix<8x8xf32, "COp">, memref<8x8xf32>
    }
    gpu.terminator
  }
  %all = vector.load %c[%c0, %c0] : memref<8x8xf32>, vector<4xf32>
  vector.print %all : vector<4xf32>
  return
}
