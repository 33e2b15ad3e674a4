// The trailing zeros of narrow values that come from wider arithmetic. Zero has as many as its width.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8xvector<3xi32>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %five = arith.constant -5 : i64
    %six = arith.constant 6 : i8
    %long = arith.index_cast %tx : index to i64
    %quotient = arith.divsi %long, %five : i64
    %half = arith.trunci %quotient : i64 to i16
    %byte = arith.trunci %long : i64 to i8
    %rest = arith.remsi %byte, %six : i8
    %widened = arith.extui %byte : i8 to i16
    %a = math.cttz %half : i16
    %b = math.cttz %rest : i8
    %c = math.cttz %widened : i16
    %x = arith.extsi %a : i16 to i32
    %y = arith.extsi %b : i8 to i32
    %z = arith.extui %c : i16 to i32
    %counts = vector.from_elements %x, %y, %z : vector<3xi32>
    memref.store %counts, %out[%tx] : memref<8xvector<3xi32>>
    gpu.terminator
  }
  scf.for %i = %c0 to %c8 step %c1 {
    %counts = memref.load %out[%i] : memref<8xvector<3xi32>>
    vector.print %counts : vector<3xi32>
  }
  return
}
