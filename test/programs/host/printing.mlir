// vector.print on every kind of value, and the helper functions of upstream's runner.
func.func private @printF32(f32)
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printU64(i64)
func.func private @printOpen()
func.func private @printComma()
func.func private @printClose()
func.func private @printNewline()
func.func private @printMemrefF64(memref<*xf64>)
func.func private @printMemrefF16(memref<*xf16>)
func.func private @printMemrefI16(memref<*xi16>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefShapeF32(memref<*xf32>)
func.func private @printMemref2dF32(memref<2x2xf32>)
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64 attributes {llvm.emit_c_interface}
func.func private @fillResource2DFloat(memref<?x?xf32>, f32)

memref.global "private" @doubles : memref<1x2xf64> = dense<[[0.1, -1.0e300]]>
memref.global "private" @halves : memref<2xf16> = dense<[1.5, 6.0e-5]>
memref.global "private" @shorts : memref<2x1xi16> = dense<[[-1], [300]]>
memref.global "private" @indices : memref<2xindex> = dense<[7, -1]>

func.func @main() {
  %true = arith.constant true
  %byte = arith.constant -3 : i8
  %long = arith.constant -5000000000 : i64
  %index = arith.constant -1 : index
  %half = arith.constant 0.1 : f16
  %brain = arith.constant 3.14 : bf16
  %single = arith.constant 1234567.0 : f32
  %double = arith.constant -0.0 : f64
  %infinity = arith.constant 0xFF800000 : f32
  vector.print %true : i1
  vector.print %byte : i8
  vector.print %long : i64
  vector.print %index : index
  vector.print %half : f16
  vector.print %brain : bf16
  vector.print %single : f32
  vector.print %double : f64
  vector.print %infinity : f32

  %point = arith.constant dense<2.5> : vector<f32>
  %mask = arith.constant dense<[true, false]> : vector<2xi1>
  %cube = arith.constant dense<[[[1], [2]], [[3], [-4]]]> : vector<2x2x1xi16>
  vector.print %point : vector<f32>
  vector.print %mask : vector<2xi1>
  vector.print %cube : vector<2x2x1xi16>

  vector.print str "bytes: "
  vector.print punctuation <open>
  vector.print %byte : i8 punctuation <comma>
  vector.print %mask : vector<2xi1> punctuation <no_punctuation>
  vector.print punctuation <close>
  vector.print punctuation <newline>

  func.call @printOpen() : () -> ()
  func.call @printF32(%single) : (f32) -> ()
  func.call @printComma() : () -> ()
  func.call @printF64(%double) : (f64) -> ()
  func.call @printComma() : () -> ()
  func.call @printI64(%long) : (i64) -> ()
  func.call @printComma() : () -> ()
  func.call @printU64(%long) : (i64) -> ()
  func.call @printClose() : () -> ()
  func.call @printNewline() : () -> ()

  %doubles = memref.get_global @doubles : memref<1x2xf64>
  %any_doubles = memref.cast %doubles : memref<1x2xf64> to memref<*xf64>
  func.call @printMemrefF64(%any_doubles) : (memref<*xf64>) -> ()
  %halves = memref.get_global @halves : memref<2xf16>
  %any_halves = memref.cast %halves : memref<2xf16> to memref<*xf16>
  func.call @printMemrefF16(%any_halves) : (memref<*xf16>) -> ()
  %shorts = memref.get_global @shorts : memref<2x1xi16>
  %any_shorts = memref.cast %shorts : memref<2x1xi16> to memref<*xi16>
  func.call @printMemrefI16(%any_shorts) : (memref<*xi16>) -> ()
  %indices = memref.get_global @indices : memref<2xindex>
  %any_indices = memref.cast %indices : memref<2xindex> to memref<*xindex>
  func.call @printMemrefInd(%any_indices) : (memref<*xindex>) -> ()

  %square = memref.alloca() : memref<2x2xf32>
  %some_square = memref.cast %square : memref<2x2xf32> to memref<?x?xf32>
  %any_square = memref.cast %square : memref<2x2xf32> to memref<*xf32>
  func.call @fillResource2DFloat(%some_square, %single) : (memref<?x?xf32>, f32) -> ()
  func.call @printMemref2dF32(%square) : (memref<2x2xf32>) -> ()
  func.call @printMemrefShapeF32(%any_square) : (memref<*xf32>) -> ()
  %errors = func.call @verifyMemRefF32(%any_square, %any_square) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %errors : i64
  return
}
