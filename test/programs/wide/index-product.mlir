// A product of two sizes may pass 32 bits.

memref.global "private" @rows : memref<4xindex> = dense<[100, 50000, 65536, 100000]>
memref.global "private" @columns : memref<4xindex> = dense<[100, 50000, 65536, 70000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = memref.get_global @rows : memref<4xindex>
  %columns = memref.get_global @columns : memref<4xindex>
  %out = memref.alloc() : memref<4xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %r = memref.load %rows[%tx] : memref<4xindex>
    %c = memref.load %columns[%tx] : memref<4xindex>
    %count = arith.muli %r, %c : index
    %wide = arith.index_cast %count : index to i64
    memref.store %wide, %out[%tx] : memref<4xi64>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<4xi64>, vector<4xi64>
  vector.print %out_all : vector<4xi64>
  return
}
