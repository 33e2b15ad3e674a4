// C = A * B for f32 matrices of 4096 x 4096.
//
// A workgroup of 128 threads computes a 128 x 128 tile of C, and each thread keeps 16 x 8 sums in
// registers. Slices of A and B, 8 deep, pass through workgroup memory, which has room for two of
// each: the next is fetched while this one is used. A thread's rows and columns come in runs of
// four, so that every access can be 16 bytes wide and neighbours touch neighbouring memory.
!matrix = memref<4096x4096xf32>
!sums = vector<16x8xf32>
// A's slices are kept transposed, and padded so that writing them has no bank conflicts.
!a_slices = memref<2x8x132xf32, #gpu.address_space<workgroup>>
!b_slices = memref<2x8x128xf32, #gpu.address_space<workgroup>>
!a_runs = memref<2x8x4x32xf32, strided<[1056, 132, 32, 1]>, #gpu.address_space<workgroup>>
!b_runs = memref<2x8x2x64xf32, #gpu.address_space<workgroup>>

// Where a thread's share of a slice lies: two rows of four.
#a_row = affine_map<(thread) -> (thread floordiv 2 * 2)>
#a_column = affine_map<(thread) -> (thread mod 2 * 4)>
#b_row = affine_map<(thread) -> (thread floordiv 32 * 2)>
#b_column = affine_map<(thread) -> (thread mod 32 * 4)>
// Its first run of C. Each 32 threads cover 4 x 8 runs.
#c_row = affine_map<(thread) -> ((thread floordiv 64 * 4 + thread mod 32 floordiv 8) * 4)>
#c_column = affine_map<(thread) -> ((thread floordiv 32 mod 2 * 8 + thread mod 8) * 4)>

func.func private @fetch(%a: !matrix, %b: !matrix, %k: index) -> (vector<2x4xf32>, vector<2x4xf32>) {
  %thread = gpu.thread_id x
  %tile_column = gpu.block_id x
  %tile_row = gpu.block_id y
  %a_row = affine.apply #a_row(%thread)
  %a_column = affine.apply #a_column(%thread)
  %b_row = affine.apply #b_row(%thread)
  %b_column = affine.apply #b_column(%thread)
  %from_a = affine.vector_load %a[%tile_row * 128 + %a_row, %k + %a_column] : !matrix, vector<2x4xf32>
  %from_b = affine.vector_load %b[%k + %b_row, %tile_column * 128 + %b_column] : !matrix, vector<2x4xf32>
  return %from_a, %from_b : vector<2x4xf32>, vector<2x4xf32>
}

func.func private @share(%from_a: vector<2x4xf32>, %from_b: vector<2x4xf32>, %a: !a_slices,
                         %b: !b_slices, %slice: index) {
  %thread = gpu.thread_id x
  %a_row = affine.apply #a_row(%thread)
  %a_column = affine.apply #a_column(%thread)
  %b_row = affine.apply #b_row(%thread)
  %b_column = affine.apply #b_column(%thread)
  %transposed = vector.transpose %from_a, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  vector.store %transposed, %a[%slice, %a_column, %a_row] : !a_slices, vector<4x2xf32>
  vector.store %from_b, %b[%slice, %b_row, %b_column] : !b_slices, vector<2x4xf32>
  return
}

// Adds the terms of depth k, and returns the next depth.
func.func private @step(%a: !a_runs, %b: !b_runs, %slice: index, %k: index, %sums: !sums) -> (index, !sums) {
  %c0 = arith.constant 0 : index
  %thread = gpu.thread_id x
  %row = affine.apply #c_row(%thread)
  %column = affine.apply #c_column(%thread)
  %a_runs = vector.load %a[%slice, %k, %c0, %row] : !a_runs, vector<4x4xf32>
  %b_runs = vector.load %b[%slice, %k, %c0, %column] : !b_runs, vector<2x4xf32>
  %left = vector.shape_cast %a_runs : vector<4x4xf32> to vector<16xf32>
  %right = vector.shape_cast %b_runs : vector<2x4xf32> to vector<8xf32>
  %more = vector.outerproduct %left, %right, %sums : vector<16xf32>, vector<8xf32>
  %next = affine.apply affine_map<(k) -> (k + 1)>(%k)
  return %next, %more : index, !sums
}

// Written out, since a driver leaves a loop of this size rolled, which is a tenth slower.
func.func private @multiply(%a: !a_runs, %b: !b_runs, %slice: index, %sums: !sums) -> !sums {
  %c0 = arith.constant 0 : index
  %1:2 = call @step(%a, %b, %slice, %c0, %sums) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %2:2 = call @step(%a, %b, %slice, %1#0, %1#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %3:2 = call @step(%a, %b, %slice, %2#0, %2#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %4:2 = call @step(%a, %b, %slice, %3#0, %3#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %5:2 = call @step(%a, %b, %slice, %4#0, %4#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %6:2 = call @step(%a, %b, %slice, %5#0, %5#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %7:2 = call @step(%a, %b, %slice, %6#0, %6#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  %8:2 = call @step(%a, %b, %slice, %7#0, %7#1) : (!a_runs, !b_runs, index, index, !sums) -> (index, !sums)
  return %8#1 : !sums
}

func.func @sgemm(%a: !matrix, %b: !matrix, %c: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c128 = arith.constant 128 : index
  gpu.launch blocks(%tile_column, %tile_row, %bz) in (%gx = %c32, %gy = %c32, %gz = %c1)
             threads(%thread, %ty, %tz) in (%sx = %c128, %sy = %c1, %sz = %c1)
             workgroup(%a_slices: !a_slices, %b_slices: !b_slices) {
    %a_runs = memref.reinterpret_cast %a_slices to offset: [0], sizes: [2, 8, 4, 32], strides: [1056, 132, 32, 1]
      : !a_slices to !a_runs
    %b_runs = memref.expand_shape %b_slices [[0], [1], [2, 3]] output_shape [2, 8, 2, 64] : !b_slices into !b_runs
    %first:2 = func.call @fetch(%a, %b, %c0) : (!matrix, !matrix, index) -> (vector<2x4xf32>, vector<2x4xf32>)
    func.call @share(%first#0, %first#1, %a_slices, %b_slices, %c0)
      : (vector<2x4xf32>, vector<2x4xf32>, !a_slices, !b_slices, index) -> ()

    %zeros = arith.constant dense<0.0> : !sums
    %totals = affine.for %i = 0 to 512 iter_args(%sums = %zeros) -> !sums {
      %slice = affine.apply affine_map<(i) -> (i mod 2)>(%i)
      %other = affine.apply affine_map<(i) -> ((i + 1) mod 2)>(%i)
      // The last fetch wraps round, which costs less than a branch. The barrier comes after the
      // fetch, so that the driver cannot put that off until its values are needed.
      %k = affine.apply affine_map<(i) -> ((i + 1) mod 512 * 8)>(%i)
      %next:2 = func.call @fetch(%a, %b, %k) : (!matrix, !matrix, index) -> (vector<2x4xf32>, vector<2x4xf32>)
      gpu.barrier
      %more = func.call @multiply(%a_runs, %b_runs, %slice, %sums) : (!a_runs, !b_runs, index, !sums) -> !sums
      func.call @share(%next#0, %next#1, %a_slices, %b_slices, %other)
        : (vector<2x4xf32>, vector<2x4xf32>, !a_slices, !b_slices, index) -> ()
      affine.yield %more : !sums
    }

    %c_runs = memref.expand_shape %c [[0, 1], [2, 3]] output_shape [128, 32, 64, 64]
      : !matrix into memref<128x32x64x64xf32>
    %runs = vector.shape_cast %totals : !sums to vector<4x4x2x4xf32>
    %row = affine.apply #c_row(%thread)
    %column = affine.apply #c_column(%thread)
    affine.vector_store %runs, %c_runs[%tile_row * 4, %row, %tile_column * 2, %column]
      : memref<128x32x64x64xf32>, vector<4x4x2x4xf32>
    gpu.terminator
  }
  return
}
