// Constants that only a driver finds: the counter of a loop that it unrolls, and a value that it
// takes every turn to leave alone.

memref.global "private" @x : memref<4xf32> = dense<[0.0, -0.0, -2.0, 0x7F800000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c16 = arith.constant 16 : index
  %x = memref.get_global @x : memref<4xf32>
  %floats = memref.alloc() : memref<16x7x4xf32>
  %extrema = memref.alloc() : memref<2x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<4xf32>
    %negative = arith.constant -15 : i32
    %seven = arith.constant 7 : i32
    %one = arith.constant 1.0 : f32
    %minus_zero = arith.constant -0.0 : f32
    %scale = arith.constant 16777216.0 : f32
    %near_root = arith.constant 0x3FB504F3 : f32
    scf.for %i = %c0 to %c16 step %c1 {
      %word = arith.index_cast %i : index to i32
      %n = arith.sitofp %word : i32 to f32
      %over = arith.divf %n, %v : f32
      %under = arith.divf %v, %n : f32
      %product = arith.mulf %n, %v : f32
      %sum = arith.addf %n, %v : f32
      %is_equal = arith.cmpf oeq, %n, %v : f32
      %chosen = arith.select %is_equal, %minus_zero, %one : f32
      %sign_of_sum = arith.divf %one, %sum : f32
      %sign_of_chosen = arith.divf %one, %chosen : f32
      %rest = math.fma %near_root, %near_root, %v : f32
      %fused = arith.mulf %rest, %scale : f32
      %found = arith.addf %n, %near_root : f32
      %found_rest = math.fma %found, %found, %v : f32
      %found_fused = arith.mulf %found_rest, %scale : f32
      memref.store %over, %floats[%i, %c0, %tx] : memref<16x7x4xf32>
      memref.store %under, %floats[%i, %c1, %tx] : memref<16x7x4xf32>
      memref.store %product, %floats[%i, %c2, %tx] : memref<16x7x4xf32>
      memref.store %sign_of_sum, %floats[%i, %c3, %tx] : memref<16x7x4xf32>
      memref.store %sign_of_chosen, %floats[%i, %c4, %tx] : memref<16x7x4xf32>
      memref.store %fused, %floats[%i, %c5, %tx] : memref<16x7x4xf32>
      memref.store %found_fused, %floats[%i, %c6, %tx] : memref<16x7x4xf32>
    }
    %least, %most = scf.for %i = %c0 to %tx step %c1 iter_args(%a = %seven, %b = %negative) -> (i32, i32) {
      %lower = arith.minsi %a, %negative : i32
      %higher = arith.maxsi %b, %seven : i32
      scf.yield %lower, %higher : i32, i32
    }
    memref.store %least, %extrema[%c0, %tx] : memref<2x4xi32>
    memref.store %most, %extrema[%c1, %tx] : memref<2x4xi32>
    gpu.terminator
  }
  affine.for %i = 0 to 7 {
    %row = vector.load %floats[%c0, %i, %c0] : memref<16x7x4xf32>, vector<4xf32>
    vector.print %row : vector<4xf32>
  }
  affine.for %i = 0 to 2 {
    %row = vector.load %extrema[%i, %c0] : memref<2x4xi32>, vector<4xi32>
    vector.print %row : vector<4xi32>
  }
  return
}
