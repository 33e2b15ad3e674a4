// A hash needs all 64 bits of an index: i * 2654435761 mod 1000.

memref.global "private" @keys : memref<4xindex> = dense<[1, 2, 3, 1000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c1000 = arith.constant 1000 : index
  %keys = memref.get_global @keys : memref<4xindex>
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %i = memref.load %keys[%tx] : memref<4xindex>
    %factor = arith.constant 2654435761 : index
    %product = arith.muli %i, %factor : index
    %hash = arith.remui %product, %c1000 : index
    %narrow = arith.index_cast %hash : index to i32
    memref.store %narrow, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %out_all : vector<4xi32>
  return
}
