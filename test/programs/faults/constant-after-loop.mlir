// A loop that never runs gives 2^31 - 1 in its low word and -1 in its high one, whose exclusive or
// and product are then an inversion and a negation.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %out = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %first = arith.constant -2147483652 : i64
    %end = arith.constant -2147483654 : i64
    %three = arith.constant 3 : i64
    %bits = arith.constant 32 : i64
    %last = scf.while (%i = %first) : (i64) -> i64 {
      %goes_on = arith.cmpi slt, %i, %end : i64
      scf.condition(%goes_on) %i : i64
    } do {
    ^bb0(%i: i64):
      %next = arith.addi %i, %three : i64
      scf.yield %next : i64
    }
    %whole = arith.ori %last, %three : i64
    %shifted = arith.shrui %whole, %bits : i64
    %low = arith.trunci %whole : i64 to i32
    %high = arith.trunci %shifted : i64 to i32
    %inverted = arith.xori %low, %high : i32
    %negated = arith.muli %low, %high : i32
    memref.store %inverted, %out[%c0] : memref<2xi32>
    memref.store %negated, %out[%c1] : memref<2xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %all : vector<2xi32>
  return
}
