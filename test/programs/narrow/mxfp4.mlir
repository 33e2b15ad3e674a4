// arith.scaling_extf of 4-bit floats by a shared exponent (MXFP4).

memref.global "private" @bytes : memref<4xi8> = dense<[33, 67, 117, -7]>
memref.global "private" @exponent : memref<1xi8> = dense<-127>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %bytes = memref.get_global @bytes : memref<4xi8>
  %exponent = memref.get_global @exponent : memref<1xi8>
  %out = memref.alloc() : memref<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %packed = vector.load %bytes[%c0] : memref<4xi8>, vector<4xi8>
    %nibbles = vector.bitcast %packed : vector<4xi8> to vector<8xi4>
    %values = arith.bitcast %nibbles : vector<8xi4> to vector<8xf4E2M1FN>
    %e = memref.load %exponent[%c0] : memref<1xi8>
    %scale = arith.bitcast %e : i8 to f8E8M0FNU
    %scales = vector.broadcast %scale : f8E8M0FNU to vector<8xf8E8M0FNU>
    %weights = arith.scaling_extf %values, %scales
        : vector<8xf4E2M1FN>, vector<8xf8E8M0FNU> to vector<8xf32>
    vector.store %weights, %out[%c0] : memref<8xf32>, vector<8xf32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %out_all : vector<8xf32>
  return
}
