// math.fma rounds once. The squares are not f32 numbers.

memref.global "private" @x : memref<4xf32> = dense<[4097.0, 8193.0, 16385.0, 3.0]>
memref.global "private" @y : memref<4xf32> = dense<[-16785408.0, -67125248.0, -268468224.0, -8.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  %y = memref.get_global @y : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.load %x[%tx] : memref<4xf32>
    %c = memref.load %y[%tx] : memref<4xf32>
    %r = math.fma %a, %a, %c : f32
    memref.store %r, %y[%tx] : memref<4xf32>
    gpu.terminator
  }
  %y_all = vector.load %y[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %y_all : vector<4xf32>
  return
}
