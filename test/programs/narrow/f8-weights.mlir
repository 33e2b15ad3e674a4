// f8E4M3FN weights, from the largest to the least.

memref.global "private" @weights : memref<4xf8E4M3FN> = dense<[1.0, -2.0, 448.0, 0.001953125]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %weights = memref.get_global @weights : memref<4xf8E4M3FN>
  %out = memref.alloc() : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %w = memref.load %weights[%tx] : memref<4xf8E4M3FN>
    %wide = arith.extf %w : f8E4M3FN to f32
    memref.store %wide, %out[%tx] : memref<4xf32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %out_all : vector<4xf32>
  return
}
