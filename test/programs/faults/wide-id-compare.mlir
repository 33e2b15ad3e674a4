// A thread id, widened to i64, in a signed comparison.

memref.global "private" @x : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %x = memref.get_global @x : memref<8xi32>
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %two = arith.constant 2 : i64
    %zero = arith.constant 0 : i32
    %id = arith.index_cast %tx : index to i64
    %keep = arith.cmpi slt, %id, %two : i64
    %v = memref.load %x[%tx] : memref<8xi32>
    %kept = arith.select %keep, %v, %zero : i32
    memref.store %kept, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %out_all : vector<8xi32>
  return
}
