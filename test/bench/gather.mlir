// Each thread sums 128 values from one of 32 tables, which are an array of descriptors.
!table = memref<262144xf32>
!bytes = memref<33554432xi8>
!tables = memref<32x!table>

func.func @sum_from(%tables: !tables, %t: index, %i: index) -> f32 {
  %zero = arith.constant 0.0 : f32
  %table = memref.load %tables[%t] : !tables
  %sum = affine.for %k = 0 to 128 iter_args(%partial = %zero) -> f32 {
    %at = affine.apply affine_map<(k)[i] -> ((i + k * 2048) mod 262144)>(%k)[%i]
    %value = memref.load %table[%at] : !table
    %next = arith.addf %partial, %value : f32
    affine.yield %next : f32
  }
  return %sum : f32
}

func.func @split(%rows: !bytes, %tables: !tables) {
  affine.for %t = 0 to 32 {
    %start = affine.apply affine_map<(t) -> (t * 1048576)>(%t)
    %row = memref.view %rows[%start][] : !bytes to !table
    memref.store %row, %tables[%t] : !tables
  }
  return
}

// A workgroup shares its table.
func.func @gather_uniform(%rows: !bytes, %which: memref<4194304xi32>,
                          %sums: memref<4194304xf32>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c256 = arith.constant 256 : index
  %groups = arith.constant 16384 : index
  %tables = memref.alloca() : !tables
  call @split(%rows, %tables) : (!bytes, !tables) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %t = arith.remui %bx, %c32 : index
    %sum = func.call @sum_from(%tables, %t, %i) : (!tables, index, index) -> f32
    memref.store %sum, %sums[%i] : memref<4194304xf32>
    gpu.terminator
  }
  return
}

// Each thread is told its table.
func.func @gather_nonuniform(%rows: !bytes, %which: memref<4194304xi32>,
                             %sums: memref<4194304xf32>) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %groups = arith.constant 16384 : index
  %tables = memref.alloca() : !tables
  call @split(%rows, %tables) : (!bytes, !tables) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %word = memref.load %which[%i] : memref<4194304xi32>
    %t = arith.index_cast %word : i32 to index
    %sum = func.call @sum_from(%tables, %t, %i) : (!tables, index, index) -> f32
    memref.store %sum, %sums[%i] : memref<4194304xf32>
    gpu.terminator
  }
  return
}
