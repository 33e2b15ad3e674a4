// A vector's subscript is a small difference of indices that do not fit a word.
memref.global "private" @rows : memref<2xindex> = dense<[1250000001, 1250000000]>
memref.global "private" @x : memref<8xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %rows = memref.get_global @rows : memref<2xindex>
  %x = memref.get_global @x : memref<8xi32>
  %out = memref.alloca() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %base = arith.constant 5000000000 : index
    %row = memref.load %rows[%i] : memref<2xindex>
    %far = arith.muli %row, %c4 : index
    %from = arith.subi %far, %base : index
    %to = arith.muli %i, %c4 : index
    %v = vector.load %x[%from] : memref<8xi32>, vector<4xi32>
    vector.store %v, %out[%to] : memref<8xi32>, vector<4xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}
