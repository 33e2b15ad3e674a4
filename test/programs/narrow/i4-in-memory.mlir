// One kernel stores i4 values, and another reads them.

memref.global "private" @x : memref<16xi32> = dense<
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %x = memref.get_global @x : memref<16xi32>
  %nibbles = memref.alloc() : memref<16xi4>
  %out = memref.alloc() : memref<16xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<16xi32>
    %nibble = arith.trunci %v : i32 to i4
    memref.store %nibble, %nibbles[%tx] : memref<16xi4>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %nibble = memref.load %nibbles[%tx] : memref<16xi4>
    %v = arith.extui %nibble : i4 to i32
    memref.store %v, %out[%tx] : memref<16xi32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<16xi32>, vector<16xi32>
  vector.print %out_all : vector<16xi32>
  return
}
