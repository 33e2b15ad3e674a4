// A cast to f16 rounds to nearest, ties to even.

memref.global "private" @x : memref<4xf32> = dense<[2049.5, 2051.0, 4099.0, -2049.5]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  %y = memref.alloc() : memref<4xf16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<4xf32>
    %half = arith.truncf %v : f32 to f16
    memref.store %half, %y[%tx] : memref<4xf16>
    gpu.terminator
  }
  %halves = vector.load %y[%c0] : memref<4xf16>, vector<4xf16>
  %wide = arith.extf %halves : vector<4xf16> to vector<4xf32>
  vector.print %wide : vector<4xf32>
  return
}
