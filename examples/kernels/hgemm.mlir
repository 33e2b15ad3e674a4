// C = A * B for f16 matrices of 4096 x 4096, with f32 sums, on the matrix units.
//
// A workgroup of 128 threads computes a 128 x 128 tile of C. Each 32 threads keep a quarter of it
// as one matrix, which tuff cuts into the blocks that the units take; a subgroup may have no more
// lanes than that. Slices of A and B, 32 deep, pass through workgroup memory, and the next is
// fetched into registers while this one is used.
!halves = memref<4096x4096xf16>
!floats = memref<4096x4096xf32>
// Rows are padded by 16 bytes, so that loading a matrix has no bank conflicts.
!a_slice = memref<128x40xf16, #gpu.address_space<workgroup>>
!b_slice = memref<32x136xf16, #gpu.address_space<workgroup>>
!a = !gpu.mma_matrix<64x16xf16, "AOp">
!b = !gpu.mma_matrix<16x64xf16, "BOp">
!sums = !gpu.mma_matrix<64x64xf32, "COp">
// A thread's share of a slice: four rows of 16 bytes.
!share = vector<4x8xf16>

func.func @hgemm(%a: !halves, %b: !halves, %c: !floats) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  gpu.launch blocks(%tile_column, %tile_row, %bz) in (%gx = %c32, %gy = %c32, %gz = %c1)
             threads(%thread, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1)
             workgroup(%a_slice: !a_slice, %b_slice: !b_slice) {
    %a_row = affine.apply affine_map<(thread) -> (thread floordiv 4 * 4)>(%thread)
    %a_column = affine.apply affine_map<(thread) -> (thread mod 4 * 8)>(%thread)
    %b_row = affine.apply affine_map<(thread) -> (thread floordiv 16 * 4)>(%thread)
    %b_column = affine.apply affine_map<(thread) -> (thread mod 16 * 8)>(%thread)
    %quarter = affine.apply affine_map<(thread) -> (thread floordiv 32)>(%thread)
    %row = affine.apply affine_map<(quarter) -> (quarter floordiv 2 * 64)>(%quarter)
    %column = affine.apply affine_map<(quarter) -> (quarter mod 2 * 64)>(%quarter)

    %first_a = affine.vector_load %a[%tile_row * 128 + %a_row, %a_column] : !halves, !share
    %first_b = affine.vector_load %b[%b_row, %tile_column * 128 + %b_column] : !halves, !share
    vector.store %first_a, %a_slice[%a_row, %a_column] : !a_slice, !share
    vector.store %first_b, %b_slice[%b_row, %b_column] : !b_slice, !share
    gpu.barrier

    %zero = arith.constant 0.0 : f32
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !sums
    %totals = affine.for %i = 0 to 128 iter_args(%sums = %zeros) -> !sums {
      // The last fetch wraps round, which costs less than a branch.
      %k = affine.apply affine_map<(i) -> ((i + 1) mod 128 * 32)>(%i)
      %next_a = affine.vector_load %a[%tile_row * 128 + %a_row, %k + %a_column] : !halves, !share
      %next_b = affine.vector_load %b[%k + %b_row, %tile_column * 128 + %b_column] : !halves, !share

      %more = affine.for %depth = 0 to 32 step 16 iter_args(%partial = %sums) -> !sums {
        %left = gpu.subgroup_mma_load_matrix %a_slice[%row, %depth] {leadDimension = 40 : index} : !a_slice -> !a
        %right = gpu.subgroup_mma_load_matrix %b_slice[%depth, %column] {leadDimension = 136 : index} : !b_slice -> !b
        %next = gpu.subgroup_mma_compute %left, %right, %partial : !a, !b -> !sums
        affine.yield %next : !sums
      }

      gpu.barrier
      vector.store %next_a, %a_slice[%a_row, %a_column] : !a_slice, !share
      vector.store %next_b, %b_slice[%b_row, %b_column] : !b_slice, !share
      gpu.barrier
      affine.yield %more : !sums
    }

    %c_row = affine.apply affine_map<(tile, row) -> (tile * 128 + row)>(%tile_row, %row)
    %c_column = affine.apply affine_map<(tile, column) -> (tile * 128 + column)>(%tile_column, %column)
    gpu.subgroup_mma_store_matrix %totals, %c[%c_row, %c_column] {leadDimension = 4096 : index} : !sums, !floats
    gpu.terminator
  }
  return
}
