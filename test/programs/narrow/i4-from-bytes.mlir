// Four bytes, bitcast to vector<8xi4> and widened.

memref.global "private" @bytes : memref<4xi8> = dense<[33, 67, -121, -1]>
memref.global "private" @scale : memref<1xf32> = dense<0.5>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bytes = memref.get_global @bytes : memref<4xi8>
  %scale = memref.get_global @scale : memref<1xf32>
  %out = memref.alloc() : memref<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %packed = vector.load %bytes[%c0] : memref<4xi8>, vector<4xi8>
    %nibbles = vector.bitcast %packed : vector<4xi8> to vector<8xi4>
    %wide = arith.extui %nibbles : vector<8xi4> to vector<8xi32>
    %floats = arith.uitofp %wide : vector<8xi32> to vector<8xf32>
    %s = memref.load %scale[%c0] : memref<1xf32>
    %scales = vector.broadcast %s : f32 to vector<8xf32>
    %weights = arith.mulf %floats, %scales : vector<8xf32>
    vector.store %weights, %out[%c0] : memref<8xf32>, vector<8xf32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %out_all : vector<8xf32>
  return
}
