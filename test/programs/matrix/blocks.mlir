// A 16 x 16 x 16 product, the commonest shape, which smaller matrix units take in blocks. The left
// factor goes through padded workgroup memory.
!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %halves = memref.alloc() : memref<16x16xf16>
  %floats = memref.alloc() : memref<16x16xf32>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %number = affine.apply affine_map<(i, j) -> ((i * 5 + j * 3) mod 11 - 4)>(%i, %j)
      %integer = arith.index_cast %number : index to i32
      %half = arith.sitofp %integer : i32 to f16
      affine.store %half, %halves[%i, %j] : memref<16x16xf16>
    }
  }
  %any_halves = memref.cast %halves : memref<16x16xf16> to memref<*xf16>
  %any_floats = memref.cast %floats : memref<16x16xf32> to memref<*xf32>
  gpu.host_register %any_halves : memref<*xf16>
  gpu.host_register %any_floats : memref<*xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1)
             workgroup(%shared: memref<16x24xf16, #gpu.address_space<workgroup>>) {
    %part = affine.vector_load %halves[15 - %tx floordiv 2, %tx mod 2 * 8] : memref<16x16xf16>, vector<8xf16>
    affine.vector_store %part, %shared[%tx floordiv 2, %tx mod 2 * 8]
      : memref<16x24xf16, #gpu.address_space<workgroup>>, vector<8xf16>
    gpu.barrier
    %one = arith.constant 1.0 : f32
    %ones = gpu.subgroup_mma_constant_matrix %one : !c
    %a = gpu.subgroup_mma_load_matrix %shared[%c0, %c0] {leadDimension = 24 : index}
      : memref<16x24xf16, #gpu.address_space<workgroup>> -> !a
    %b = gpu.subgroup_mma_load_matrix %halves[%c0, %c0] {leadDimension = 16 : index, transpose}
      : memref<16x16xf16> -> !b
    %sum = gpu.subgroup_mma_compute %a, %b, %ones {b_transpose} : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %sum, %floats[%c0, %c0] {leadDimension = 16 : index} : !c, memref<16x16xf32>
    gpu.terminator
  }
  call @printMemrefF32(%any_floats) : (memref<*xf32>) -> ()
  return
}

func.func private @printMemrefF32(memref<*xf32>)
