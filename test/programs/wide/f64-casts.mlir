// Casts between f32 and the f64 in memory, which a target without shaderFloat64 does on words: ties,
// a hair above a tie, overflow, underflow and infinities.
memref.global "private" constant @doubles : memref<12xf64> = dense<[
    0.0, -0.0, 0.1, -1.0e300, 1.0e-300, 0x3FF0000010000000, 0x3FF0000030000000, 0x3FF0000010000001,
    0x47EFFFFFEFFFFFFF, 0x47EFFFFFF0000000, 0xFFF0000000000000, 0x3810000000000000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %doubles = memref.get_global @doubles : memref<12xf64>
  %singles = memref.alloca() : memref<12xf32>
  %again = memref.alloca() : memref<12xf64>
  %copies = memref.alloca() : memref<12xf64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c12, %sy = %c1, %sz = %c1) {
    %x = memref.load %doubles[%i] : memref<12xf64>
    %single = arith.truncf %x : f64 to f32
    %double = arith.extf %single : f32 to f64
    memref.store %single, %singles[%i] : memref<12xf32>
    memref.store %double, %again[%i] : memref<12xf64>
    memref.store %x, %copies[%i] : memref<12xf64>
    gpu.terminator
  }
  %a = vector.load %singles[%c0] : memref<12xf32>, vector<12xf32>
  %a_bits = arith.bitcast %a : vector<12xf32> to vector<12xi32>
  vector.print %a_bits : vector<12xi32>
  %b = vector.load %again[%c0] : memref<12xf64>, vector<12xf64>
  %b_bits = arith.bitcast %b : vector<12xf64> to vector<12xi64>
  vector.print %b_bits : vector<12xi64>
  %c = vector.load %copies[%c0] : memref<12xf64>, vector<12xf64>
  %c_bits = arith.bitcast %c : vector<12xf64> to vector<12xi64>
  vector.print %c_bits : vector<12xi64>
  return
}
