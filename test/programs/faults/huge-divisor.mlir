// Divisors above 2^126, for which Vulkan does not bound the error.

memref.global "private" @x : memref<4xf32> = dense<[3.0e38, 1.0e38, -2.0e38, 1.5e38]>
memref.global "private" @y : memref<4xf32> = dense<[3.0e38, 2.0e38, 1.0e38, -3.0e38]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  %y = memref.get_global @y : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.load %x[%tx] : memref<4xf32>
    %b = memref.load %y[%tx] : memref<4xf32>
    %q = arith.divf %a, %b : f32
    memref.store %q, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}
