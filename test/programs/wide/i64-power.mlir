// math.fpowi by an i64 constant.

memref.global "private" @x : memref<4xf32> = dense<[1.5, -2.0, 3.0, 0.5]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %three = arith.constant 3 : i64
    %v = memref.load %x[%tx] : memref<4xf32>
    %cube = math.fpowi %v, %three : f32, i64
    memref.store %cube, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}
