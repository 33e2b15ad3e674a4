// Infinities and NaNs pass through a GLSL.std.450 instruction.

memref.global "private" @x : memref<4xf32> = dense<[4.0, 0x7F800000, 0x7FC00000, 0.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<4xf32>
    %root = math.sqrt %v : f32
    memref.store %root, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}
