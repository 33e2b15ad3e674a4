// Each 1 says that math.exp is within 4 ULP.

memref.global "private" @x : memref<8xf32> = dense<
    [1.0, -20.5, 43.7, 61.3, 80.1, 87.9, -70.7, -85.3]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %x = memref.get_global @x : memref<8xf32>
  %y = memref.alloc() : memref<8xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<8xf32>
    %e = math.exp %v : f32
    memref.store %e, %y[%tx] : memref<8xf32>
    gpu.terminator
  }
  %xs = vector.load %x[%c0] : memref<8xf32>, vector<8xf32>
  %wide = arith.extf %xs : vector<8xf32> to vector<8xf64>
  %exact = math.exp %wide : vector<8xf64>
  %right = arith.truncf %exact : vector<8xf64> to vector<8xf32>
  %got = vector.load %y[%c0] : memref<8xf32>, vector<8xf32>
  %right_bits = arith.bitcast %right : vector<8xf32> to vector<8xi32>
  %got_bits = arith.bitcast %got : vector<8xf32> to vector<8xi32>
  %difference = arith.subi %got_bits, %right_bits : vector<8xi32>
  %ulps = math.absi %difference : vector<8xi32>
  %limit = arith.constant dense<4> : vector<8xi32>
  %close = arith.cmpi ule, %ulps, %limit : vector<8xi32>
  %shown = arith.extui %close : vector<8xi1> to vector<8xi32>
  vector.print %shown : vector<8xi32>
  return
}
