// An infinity or a NaN times zero is a NaN, whatever float modes the target has.

memref.global "private" @x : memref<4xf32> = dense<[0x7F800000, 0x7FC00000, 0xFF800000, 1.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0.0 : f32
    %v = memref.load %x[%tx] : memref<4xf32>
    %product = arith.mulf %v, %zero : f32
    memref.store %product, %x[%tx] : memref<4xf32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}
