// Remainders of 64-bit values by constants on both sides of 2^31, and magnitudes of narrow values,
// the least included. NVIDIA's driver 580 can get both wrong in their plain forms.
memref.global "private" @longs : memref<8xi64> = dense<[
  -9223372036854775808, -4294967297, -8, -1, 0, 13, 4294966328, 9223372036854775807]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %longs = memref.get_global @longs : memref<8xi64>
  %out = memref.alloca() : memref<8x9xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %x = memref.load %longs[%i] : memref<8xi64>
    %seven = arith.constant 7 : i64
    %short = arith.constant 2147483647 : i64
    %long = arith.constant 4294967295 : i64
    %a = arith.remsi %x, %seven : i64
    %b = arith.remsi %x, %short : i64
    %c = arith.remui %x, %short : i64
    %d = arith.remui %x, %long : i64
    %e = arith.floordivsi %x, %short : i64
    %f = arith.ceildivsi %x, %short : i64
    %g = arith.ceildivui %x, %seven : i64
    %c48 = arith.constant 48 : i64
    %c56 = arith.constant 56 : i64
    %top_half = arith.shrui %x, %c48 : i64
    %top_byte = arith.shrui %x, %c56 : i64
    %half = arith.trunci %top_half : i64 to i16
    %byte = arith.trunci %top_byte : i64 to i8
    %half_size = math.absi %half : i16
    %byte_size = math.absi %byte : i8
    %h = arith.extsi %half_size : i16 to i64
    %k = arith.extsi %byte_size : i8 to i64
    %all = vector.from_elements %a, %b, %c, %d, %e, %f, %g, %h, %k : vector<9xi64>
    vector.store %all, %out[%i, %c0] : memref<8x9xi64>, vector<9xi64>
    gpu.terminator
  }
  affine.for %row = 0 to 8 {
    %values = vector.load %out[%row, %c0] : memref<8x9xi64>, vector<9xi64>
    vector.print %values : vector<9xi64>
  }
  return
}
