// Atomic sums of i64, which carry into the high word and borrow from it, need no 64-bit atomics.
memref.global "private" @sums : memref<3xi64> = dense<[4294967290, 5, -1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %sums = memref.get_global @sums : memref<3xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %x = arith.index_cast %i : index to i64
    %step = arith.constant -3000000007 : i64
    %down = arith.muli %x, %step : i64
    %large = arith.muli %down, %down : i64
    %0 = memref.atomic_rmw addi %x, %sums[%c0] : (i64, memref<3xi64>) -> i64
    %1 = memref.atomic_rmw addi %down, %sums[%c1] : (i64, memref<3xi64>) -> i64
    %2 = memref.atomic_rmw addi %large, %sums[%c2] : (i64, memref<3xi64>) -> i64
    gpu.terminator
  }
  %all = vector.load %sums[%c0] : memref<3xi64>, vector<3xi64>
  vector.print %all : vector<3xi64>
  return
}
