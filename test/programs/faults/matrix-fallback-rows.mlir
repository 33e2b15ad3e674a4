// A matrix product in a workgroup of 4 x 8 threads. Each number is the sum of a row.

memref.global "private" @a : memref<8x8xf32> = dense<1.0>
memref.global "private" @c : memref<8x8xf32> = dense<0.0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %a = memref.get_global @a : memref<8x8xf32>
  %c = memref.get_global @c : memref<8x8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c8, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    %left = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 8 : index}
        : memref<8x8xf32> -> !gpu.mma_matrix<8x8xf32, "AOp">
    %right = gpu.subgroup_mma_load_matrix %a[%c0, %c0] {leadDimension = 8 : index}
        : memref<8x8xf32> -> !gpu.mma_matrix<8x8xf32, "BOp">
    %start = gpu.subgroup_mma_constant_matrix %zero : !gpu.mma_matrix<8x8xf32, "COp">
    %product = gpu.subgroup_mma_compute %left, %right, %start
        : !gpu.mma_matrix<8x8xf32, "AOp">, !gpu.mma_matrix<8x8xf32, "BOp">
        -> !gpu.mma_matrix<8x8xf32, "COp">
    gpu.subgroup_mma_store_matrix %product, %c[%c0, %c0] {leadDimension = 8 : index}
        : !gpu.mma_matrix<8x8xf32, "COp">, memref<8x8xf32>
    gpu.terminator
  }
  scf.for %i = %c0 to %c8 step %c1 {
    %row = vector.load %c[%i, %c0] : memref<8x8xf32>, vector<8xf32>
    %sum = vector.reduction <add>, %row : vector<8xf32> into f32
    vector.print %sum : f32
  }
  return
}
