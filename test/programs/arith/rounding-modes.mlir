// What upstream's CPU lowering cannot show: truncf in each rounding mode, casts that it rounds
// twice, isinf and isnormal. The expected values were worked out in exact fractions. Floats are
// shown by their bits, with one pattern for any NaN.
// REQUIRES: shaderFloat64
func.func private @printMemrefI32(memref<*xi32>)

// The last two differ from their neighbours in bf16 by a subnormal.
memref.global "private" constant @from_f32_x : memref<13xf32> = dense<[-0.0, 1.0, 1.00048828125,
    -1.00048828125, 1.00390625, -1.0001, 65510.0, -1000000.0, 1.0e-09, 0x7F800000, 0x7FC00000,
    0x02007FFF, 0x82008000]>
func.func @from_f32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 13 : index
  %xs = memref.get_global @from_f32_x : memref<13xf32>
  %out = memref.alloc() : memref<13x10xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<13xf32>
    %f16_even = arith.truncf %x to_nearest_even : f32 to f16
    %wide_f16_even = arith.extf %f16_even : f16 to f32
    %f16_downward = arith.truncf %x downward : f32 to f16
    %wide_f16_downward = arith.extf %f16_downward : f16 to f32
    %f16_upward = arith.truncf %x upward : f32 to f16
    %wide_f16_upward = arith.extf %f16_upward : f16 to f32
    %f16_zero = arith.truncf %x toward_zero : f32 to f16
    %wide_f16_zero = arith.extf %f16_zero : f16 to f32
    %f16_away = arith.truncf %x to_nearest_away : f32 to f16
    %wide_f16_away = arith.extf %f16_away : f16 to f32
    %bf16_even = arith.truncf %x to_nearest_even : f32 to bf16
    %wide_bf16_even = arith.extf %bf16_even : bf16 to f32
    %bf16_downward = arith.truncf %x downward : f32 to bf16
    %wide_bf16_downward = arith.extf %bf16_downward : bf16 to f32
    %bf16_upward = arith.truncf %x upward : f32 to bf16
    %wide_bf16_upward = arith.extf %bf16_upward : bf16 to f32
    %bf16_zero = arith.truncf %x toward_zero : f32 to bf16
    %wide_bf16_zero = arith.extf %bf16_zero : bf16 to f32
    %bf16_away = arith.truncf %x to_nearest_away : f32 to bf16
    %wide_bf16_away = arith.extf %bf16_away : bf16 to f32
    %all = vector.from_elements %wide_f16_even, %wide_f16_downward, %wide_f16_upward,
        %wide_f16_zero, %wide_f16_away, %wide_bf16_even, %wide_bf16_downward, %wide_bf16_upward,
        %wide_bf16_zero, %wide_bf16_away : vector<10xf32>
    %bits = arith.bitcast %all : vector<10xf32> to vector<10xi32>
    %nans = math.isnan %all : vector<10xf32>
    %any_nan = arith.constant dense<-1> : vector<10xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<10xi1>, vector<10xi32>
    vector.store %shown, %out[%row, %c0] : memref<13x10xi32>, vector<10xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<13x10xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @from_f64_x : memref<6xf64> = dense<[1.0004882812509095,
    -1.0039062500009095, 1.0000000596046448, 0.9999999999999991, -1.0e+300, 0.1]>
func.func @from_f64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 6 : index
  %xs = memref.get_global @from_f64_x : memref<6xf64>
  %out = memref.alloc() : memref<6x15xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<6xf64>
    %f16_even = arith.truncf %x to_nearest_even : f64 to f16
    %wide_f16_even = arith.extf %f16_even : f16 to f32
    %f16_downward = arith.truncf %x downward : f64 to f16
    %wide_f16_downward = arith.extf %f16_downward : f16 to f32
    %f16_upward = arith.truncf %x upward : f64 to f16
    %wide_f16_upward = arith.extf %f16_upward : f16 to f32
    %f16_zero = arith.truncf %x toward_zero : f64 to f16
    %wide_f16_zero = arith.extf %f16_zero : f16 to f32
    %f16_away = arith.truncf %x to_nearest_away : f64 to f16
    %wide_f16_away = arith.extf %f16_away : f16 to f32
    %bf16_even = arith.truncf %x to_nearest_even : f64 to bf16
    %wide_bf16_even = arith.extf %bf16_even : bf16 to f32
    %bf16_downward = arith.truncf %x downward : f64 to bf16
    %wide_bf16_downward = arith.extf %bf16_downward : bf16 to f32
    %bf16_upward = arith.truncf %x upward : f64 to bf16
    %wide_bf16_upward = arith.extf %bf16_upward : bf16 to f32
    %bf16_zero = arith.truncf %x toward_zero : f64 to bf16
    %wide_bf16_zero = arith.extf %bf16_zero : bf16 to f32
    %bf16_away = arith.truncf %x to_nearest_away : f64 to bf16
    %wide_bf16_away = arith.extf %bf16_away : bf16 to f32
    %f32_even = arith.truncf %x to_nearest_even : f64 to f32
    %f32_downward = arith.truncf %x downward : f64 to f32
    %f32_upward = arith.truncf %x upward : f64 to f32
    %f32_zero = arith.truncf %x toward_zero : f64 to f32
    %f32_away = arith.truncf %x to_nearest_away : f64 to f32
    %all = vector.from_elements %wide_f16_even, %wide_f16_downward, %wide_f16_upward,
        %wide_f16_zero, %wide_f16_away, %wide_bf16_even, %wide_bf16_downward, %wide_bf16_upward,
        %wide_bf16_zero, %wide_bf16_away, %f32_even, %f32_downward, %f32_upward, %f32_zero,
        %f32_away : vector<15xf32>
    %bits = arith.bitcast %all : vector<15xf32> to vector<15xi32>
    %nans = math.isnan %all : vector<15xf32>
    %any_nan = arith.constant dense<-1> : vector<15xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<15xi1>, vector<15xi32>
    vector.store %shown, %out[%row, %c0] : memref<6x15xi32>, vector<15xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<6x15xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Rounding to f32 first would make a tie of these.
memref.global "private" constant @integers_to_bf16_x : memref<6xi64> = dense<[16842753, -16842753,
    16973823, 4629700416936869889, -1103806595072, 1077936129]>
func.func @integers_to_bf16() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 6 : index
  %xs = memref.get_global @integers_to_bf16_x : memref<6xi64>
  %out = memref.alloc() : memref<6x2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<6xi64>
    %low = arith.trunci %x : i64 to i32
    %of_i64 = arith.sitofp %x : i64 to bf16
    %of_i32 = arith.sitofp %low : i32 to bf16
    %wide_i64 = arith.extf %of_i64 : bf16 to f32
    %wide_i32 = arith.extf %of_i32 : bf16 to f32
    %all = vector.from_elements %wide_i64, %wide_i32 : vector<2xf32>
    %bits = arith.bitcast %all : vector<2xf32> to vector<2xi32>
    %nans = math.isnan %all : vector<2xf32>
    %any_nan = arith.constant dense<-1> : vector<2xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<2xi1>, vector<2xi32>
    vector.store %shown, %out[%row, %c0] : memref<6x2xi32>, vector<2xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<6x2xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @classes_x : memref<7xf32> = dense<[0.0, 1.0, -6.2e-05, 3.0e-05,
    100000.0, 0xFF800000, 0x7FC00000]>
func.func @classes() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 7 : index
  %xs = memref.get_global @classes_x : memref<7xf32>
  %out = memref.alloc() : memref<7x8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<7xf32>
    %half = arith.truncf %x : f32 to f16
    %brain = arith.truncf %x : f32 to bf16
    %double = arith.extf %x : f32 to f64
    %isinf_f16 = math.isinf %half : f16
    %isnormal_f16 = math.isnormal %half : f16
    %isinf_bf16 = math.isinf %brain : bf16
    %isnormal_bf16 = math.isnormal %brain : bf16
    %isinf_f32 = math.isinf %x : f32
    %isnormal_f32 = math.isnormal %x : f32
    %isinf_f64 = math.isinf %double : f64
    %isnormal_f64 = math.isnormal %double : f64
    %all = vector.from_elements %isinf_f16, %isnormal_f16, %isinf_bf16, %isnormal_bf16, %isinf_f32,
        %isnormal_f32, %isinf_f64, %isnormal_f64 : vector<8xi1>
    %shown = arith.extsi %all : vector<8xi1> to vector<8xi32>
    vector.store %shown, %out[%row, %c0] : memref<7x8xi32>, vector<8xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<7x8xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @from_f32() : () -> ()
  call @from_f64() : () -> ()
  call @integers_to_bf16() : () -> ()
  call @classes() : () -> ()
  return
}
