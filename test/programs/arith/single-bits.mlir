// Bit counts of narrow values, and the parity of 64-bit quotients. NVIDIA's driver 580 can get
// both wrong in their plain forms.
memref.global "private" @bytes : memref<4xi8> = dense<[-1, -128, 3, 0]>
memref.global "private" @shorts : memref<4xi16> = dense<[-1, -32768, 3, 0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.get_global @bytes : memref<4xi8>
  %shorts = memref.get_global @shorts : memref<4xi16>
  %out = memref.alloca() : memref<6x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %byte = memref.load %bytes[%i] : memref<4xi8>
    %byte_count = math.ctpop %byte : i8
    %first = arith.extui %byte_count : i8 to i32
    memref.store %first, %out[%c0, %i] : memref<6x4xi32>
    %short = memref.load %shorts[%i] : memref<4xi16>
    %word = arith.extui %short : i16 to i32
    %second = math.ctpop %word : i32
    memref.store %second, %out[%c1, %i] : memref<6x4xi32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i64
    %one = arith.constant 1 : i64
    %two = arith.constant 2 : i64
    %three = arith.constant 3 : i64
    %seven = arith.constant 7 : i64
    %is_early = arith.cmpi ule, %i, %c1 : index
    %ones = arith.extsi %is_early : i1 to i32
    %large = arith.extui %ones : i32 to i64
    %larger = arith.muli %large, %seven : i64
    %quotient = arith.ceildivsi %larger, %three : i64
    %negated = arith.subi %zero, %quotient : i64
    %masked = arith.andi %one, %quotient : i64
    %unsigned_rest = arith.remui %quotient, %two : i64
    %signed_rest = arith.remsi %negated, %two : i64
    %is_odd = arith.trunci %quotient : i64 to i1
    %flag = arith.extui %is_odd : i1 to i64
    %bits = vector.from_elements %masked, %unsigned_rest, %signed_rest, %flag : vector<4xi64>
    %words = arith.trunci %bits : vector<4xi64> to vector<4xi32>
    %fives = arith.constant dense<5> : vector<4xi32>
    %marks = arith.muli %words, %fives : vector<4xi32>
    %c2 = arith.constant 2 : index
    %row = arith.addi %i, %c2 : index
    vector.store %marks, %out[%row, %c0] : memref<6x4xi32>, vector<4xi32>
    gpu.terminator
  }
  affine.for %row = 0 to 6 {
    %values = vector.load %out[%row, %c0] : memref<6x4xi32>, vector<4xi32>
    vector.print %values : vector<4xi32>
  }
  return
}
