// One pass of a bubble sort in a private array, where k + 1 is a subscript and the next counter.
// RUN: tuff-run %s | FileCheck %s
// CHECK: ( 3, 7, 1, 9 )

memref.global "private" @x : memref<4xi32> = dense<[9, 3, 7, 1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = memref.get_global @x : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<4xi32>
    memref.copy %x, %own : memref<4xi32> to memref<4xi32>
    %three = memref.load %x[%c1] : memref<4xi32>
    %end = arith.index_cast %three : i32 to index
    scf.for %k = %bx to %end step %c1 {
      %left = memref.load %own[%k] : memref<4xi32>
      %next = arith.addi %k, %c1 : index
      %right = memref.load %own[%next] : memref<4xi32>
      %least = arith.minsi %left, %right : i32
      %most = arith.maxsi %left, %right : i32
      memref.store %least, %own[%k] : memref<4xi32>
      memref.store %most, %own[%next] : memref<4xi32>
    }
    memref.copy %own, %x : memref<4xi32> to memref<4xi32>
    gpu.terminator
  }
  %first = vector.load %x[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %first : vector<4xi32>
  return
}
