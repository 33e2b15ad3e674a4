// The 64-bit multiply that rescales a quantized sum.

memref.global "private" @sums : memref<4xi32> = dense<[1000, -1000, 123456, -2000000]>
memref.global "private" @factors : memref<4xi32> = dense<
    [1518500250, 1518500250, 2147483647, 1395864371]>
memref.global "private" @shifts : memref<4xi32> = dense<[35, 35, 41, 45]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %sums = memref.get_global @sums : memref<4xi32>
  %factors = memref.get_global @factors : memref<4xi32>
  %shifts = memref.get_global @shifts : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i64
    %sum = memref.load %sums[%tx] : memref<4xi32>
    %factor = memref.load %factors[%tx] : memref<4xi32>
    %shift = memref.load %shifts[%tx] : memref<4xi32>
    %a = arith.extsi %sum : i32 to i64
    %b = arith.extsi %factor : i32 to i64
    %n = arith.extui %shift : i32 to i64
    %product = arith.muli %a, %b : i64
    %unit = arith.shli %one, %n : i64
    %half = arith.shrui %unit, %one : i64
    %rounded = arith.addi %product, %half : i64
    %scaled = arith.shrsi %rounded, %n : i64
    %narrow = arith.trunci %scaled : i64 to i32
    memref.store %narrow, %sums[%tx] : memref<4xi32>
    gpu.terminator
  }
  %sums_all = vector.load %sums[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %sums_all : vector<4xi32>
  return
}
