// A buffer in a descriptor array may have its base moved, and a cast says that its offset is 0.

!buffer = memref<4xi32, strided<[1], offset: ?>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c20 = arith.constant 20 : index
  %bytes = memref.alloc() : memref<64xi8>
  %table = memref.alloc() : memref<2x!buffer>
  %first = memref.view %bytes[%c0][] : memref<64xi8> to memref<4xi32>
  %second = memref.view %bytes[%c20][] : memref<64xi8> to memref<4xi32>
  %seven = arith.constant dense<7> : vector<4xi32>
  vector.store %seven, %first[%c0] : memref<4xi32>, vector<4xi32>
  vector.store %seven, %second[%c0] : memref<4xi32>, vector<4xi32>
  %a = memref.cast %first : memref<4xi32> to !buffer
  %b = memref.cast %second : memref<4xi32> to !buffer
  memref.store %a, %table[%c0] : memref<2x!buffer>
  memref.store %b, %table[%c1] : memref<2x!buffer>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %buffer = memref.load %table[%tx] : memref<2x!buffer>
    %plain = memref.cast %buffer : !buffer to memref<4xi32>
    %v = memref.load %plain[%c0] : memref<4xi32>
    %twice = arith.addi %v, %v : i32
    memref.store %twice, %plain[%c0] : memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %second[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
