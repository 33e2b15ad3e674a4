// A mask made of indices that are widened to i64.

memref.global "private" @x : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %two = arith.constant 2 : i64
    %zero = arith.constant 0.0 : f32
    %id = arith.index_cast %tx : index to i64
    %keep = arith.cmpi slt, %id, %two : i64
    %v = memref.load %x[%tx] : memref<4xf32>
    %kept = arith.select %keep, %v, %zero : f32
    memref.store %kept, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}
