// i64 token ids, as subscripts and in sitofp.

memref.global "private" @tokens : memref<4xi64> = dense<[3, 1, 0, 2]>
memref.global "private" @table : memref<4xf32> = dense<[0.25, 1.25, 2.25, 3.25]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %tokens = memref.get_global @tokens : memref<4xi64>
  %table = memref.get_global @table : memref<4xf32>
  %out = memref.alloc() : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = memref.load %tokens[%tx] : memref<4xi64>
    %row = arith.index_cast %id : i64 to index
    %v = memref.load %table[%row] : memref<4xf32>
    %position = arith.sitofp %id : i64 to f32
    %sum = arith.addf %v, %position : f32
    memref.store %sum, %out[%tx] : memref<4xf32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %out_all : vector<4xf32>
  return
}
