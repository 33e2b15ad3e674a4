// A product leaves a loop, which threads leave at different steps, and is multiplied again.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %thread = arith.index_cast %tx : index to i32
    %last:2 = scf.while (%x = %thread, %steps = %one) : (i32, i32) -> (i32, i32) {
      %sum = arith.addi %x, %thread : i32
      %product = arith.muli %sum, %three : i32
      %goes_on = arith.cmpi ult, %steps, %thread : i32
      %next = arith.addi %steps, %one : i32
      scf.condition(%goes_on) %product, %next : i32, i32
    } do {
    ^bb0(%x: i32, %steps: i32):
      scf.yield %x, %steps : i32, i32
    }
    %result = arith.muli %last#0, %three : i32
    memref.store %result, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}
