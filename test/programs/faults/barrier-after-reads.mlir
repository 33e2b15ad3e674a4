// A barrier orders reads of a buffer before later writes.

memref.global "private" @x : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %x = memref.get_global @x : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %mirror = arith.subi %c7, %tx : index
    %v = memref.load %x[%mirror] : memref<8xi32>
    gpu.barrier
    memref.store %v, %x[%tx] : memref<8xi32>
    gpu.terminator
  }
  %x_all = vector.load %x[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %x_all : vector<8xi32>
  return
}
