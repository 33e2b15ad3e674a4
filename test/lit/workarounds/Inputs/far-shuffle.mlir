// The first three lanes shuffle from below lane 0.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %out = memref.alloc() : memref<16xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %three = arith.constant 3 : i32
    %four = arith.constant 4 : i32
    %own = arith.index_cast %tx : index to i32
    %moved, %is_valid = gpu.shuffle up %own, %three, %four : i32
    %is_inside = arith.cmpi ult, %tx, %c16 : index
    %chosen = arith.select %is_inside, %moved, %own : i32
    memref.store %chosen, %out[%tx] : memref<16xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<16xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
