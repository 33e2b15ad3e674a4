// sums[row] = scale * the sum of a row. Each thread takes one row.
gpu.module @kernels {
  gpu.func @sum_rows(%matrix: memref<?x?xf32>, %scale: f32, %sums: memref<?xf32>) kernel
      attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0.0 : f32
    %row = gpu.global_id x
    %rows = memref.dim %matrix, %c0 : memref<?x?xf32>
    %columns = memref.dim %matrix, %c1 : memref<?x?xf32>
    %inside = arith.cmpi ult, %row, %rows : index
    scf.if %inside {
      %sum = scf.for %column = %c0 to %columns step %c1 iter_args(%so_far = %zero) -> f32 {
        %element = memref.load %matrix[%row, %column] : memref<?x?xf32>
        %next = arith.addf %so_far, %element : f32
        scf.yield %next : f32
      }
      %scaled = arith.mulf %scale, %sum : f32
      memref.store %scaled, %sums[%row] : memref<?xf32>
    }
    gpu.return
  }
}
