// A value that is loaded in a loop which threads leave at different steps, and used after it.

memref.global "private" constant @steps : memref<4xi32> = dense<[1, 4, 2, 3]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %steps = memref.get_global @steps : memref<4xi32>
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %count = memref.load %steps[%tx] : memref<4xi32>
    %last:2 = scf.while (%i = %zero, %sum = %zero) : (i32, i32) -> (i32, i32) {
      %at = arith.index_cast %i : i32 to index
      %term = memref.load %steps[%at] : memref<4xi32>
      %next_sum = arith.addi %sum, %term : i32
      %next = arith.addi %i, %one : i32
      %more = arith.cmpi ult, %next, %count : i32
      scf.condition(%more) %next, %next_sum : i32, i32
    } do {
    ^bb0(%i: i32, %sum: i32):
      scf.yield %i, %sum : i32, i32
    }
    memref.store %last#1, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  memref.dealloc %out : memref<4xi32>
  return
}
