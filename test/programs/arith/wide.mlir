// Exact ops and casts on i64 and f64. A row for each pair of edge values, and a column for each
// result. Floats are shown by their bits, with one pattern for any NaN.
// REQUIRES: shaderFloat64
func.func private @printMemrefI64(memref<*xi64>)

memref.global "private" constant @on_i64_x : memref<16xi64> = dense<[0, 7, -7, 7, -7, -8,
    -9223372036854775808, -9223372036854775808, 9223372036854775807, -9223372036854775808,
    9223372036854775807, -1, -1, 1, 6148914691236517204, -1844674407370955162]>
memref.global "private" constant @on_i64_y : memref<16xi64> = dense<[1, 2, 2, -2, -2, 4, 1,
    9223372036854775807, -9223372036854775808, -9223372036854775808, -1, -1, 9223372036854775807,
    -3, 5, 1317624576693539401]>
func.func @on_i64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_i64_x : memref<16xi64>
  %ys = memref.get_global @on_i64_y : memref<16xi64>
  %out = memref.alloc() : memref<16x33xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xi64>
    %y = memref.load %ys[%row] : memref<16xi64>
    %addi = arith.addi %x, %y : i64
    %subi = arith.subi %x, %y : i64
    %muli = arith.muli %x, %y : i64
    %andi = arith.andi %x, %y : i64
    %ori = arith.ori %x, %y : i64
    %xori = arith.xori %x, %y : i64
    %minsi = arith.minsi %x, %y : i64
    %minui = arith.minui %x, %y : i64
    %maxsi = arith.maxsi %x, %y : i64
    %maxui = arith.maxui %x, %y : i64
    %divsi = arith.divsi %x, %y : i64
    %divui = arith.divui %x, %y : i64
    %remsi = arith.remsi %x, %y : i64
    %remui = arith.remui %x, %y : i64
    %ceildivsi = arith.ceildivsi %x, %y : i64
    %ceildivui = arith.ceildivui %x, %y : i64
    %floordivsi = arith.floordivsi %x, %y : i64
    %c4 = arith.constant 4 : i64
    %top = arith.constant 63 : i64
    %count = arith.andi %y, %top : i64
    %quarter = arith.floordivsi %x, %c4 : i64
    %shli = arith.shli %x, %count : i64
    %shrsi = arith.shrsi %x, %count : i64
    %shrui = arith.shrui %x, %count : i64
    %ipowi = math.ipowi %x, %y : i64
    %absi = math.absi %x : i64
    %ctlz = math.ctlz %x : i64
    %cttz = math.cttz %x : i64
    %ctpop = math.ctpop %x : i64
    %sum, %carry = arith.addui_extended %x, %y : i64, i1
    %low_s, %high_s = arith.mulsi_extended %x, %y : i64
    %low_u, %high_u = arith.mului_extended %x, %y : i64
    %slt = arith.cmpi slt, %x, %y : i64
    %ule = arith.cmpi ule, %x, %y : i64
    %if_carry = arith.select %carry, %x, %y : i64
    %if_slt = arith.select %slt, %x, %y : i64
    %if_ule = arith.select %ule, %x, %y : i64
    %all = vector.from_elements %addi, %subi, %muli, %andi, %ori, %xori, %minsi, %minui, %maxsi,
        %maxui, %divsi, %divui, %remsi, %remui, %ceildivsi, %ceildivui, %floordivsi, %quarter,
        %shli, %shrsi, %shrui, %ipowi, %absi, %ctlz, %cttz, %ctpop, %sum, %low_s, %high_s, %high_u,
        %if_carry, %if_slt, %if_ule : vector<33xi64>
    vector.store %all, %out[%row, %c0] : memref<16x33xi64>, vector<33xi64>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x33xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

memref.global "private" constant @on_f64_x : memref<16xf64> = dense<[0.0, -0.0, -0.0, 2.5, -3.5,
    0.499, -0.5, 1000.0, 1.7e+308, -1.7e+308, 0x7FF0000000000000, 5.0, 0x7FF8000000000000, 1.0,
    0x7FF8000000000000, 1.5]>
memref.global "private" constant @on_f64_y : memref<16xf64> = dense<[-0.0, 0.0, 3.0, -1.5, 0.75,
    7.0, -0.5, 0.3, 3.0, 1.7e+308, 2.0, 0xFFF0000000000000, 1.0, 0x7FF8000000000000,
    0x7FF8000000000000, 0.0]>
func.func @on_f64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_f64_x : memref<16xf64>
  %ys = memref.get_global @on_f64_y : memref<16xf64>
  %out = memref.alloc() : memref<16x26xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xf64>
    %y = memref.load %ys[%row] : memref<16xf64>
    %addf = arith.addf %x, %y : f64
    %subf = arith.subf %x, %y : f64
    %mulf = arith.mulf %x, %y : f64
    %remf = arith.remf %x, %y : f64
    %minimumf = arith.minimumf %x, %y : f64
    %maximumf = arith.maximumf %x, %y : f64
    %zero = arith.constant 0.0 : f64
    %one = arith.constant 1.0 : f64
    %shifted = arith.addf %y, %one : f64
    %minnumf = arith.minnumf %x, %shifted : f64
    %maxnumf = arith.maxnumf %x, %shifted : f64
    %rectified = arith.maximumf %x, %zero : f64
    %capped = arith.minimumf %x, %zero : f64
    %clampf = math.clampf %x to [%one, %y] : f64
    %negf = arith.negf %x : f64
    %copysign = math.copysign %x, %y : f64
    %absf = math.absf %x : f64
    %ceil = math.ceil %x : f64
    %floor = math.floor %x : f64
    %trunc = math.trunc %x : f64
    %round = math.round %x : f64
    %roundeven = math.roundeven %x : f64
    %n = arith.index_cast %row : index to i32
    %fpowi = math.fpowi %y, %n : f64, i32
    %is_one = arith.cmpf one, %x, %y : f64
    %is_ueq = arith.cmpf ueq, %x, %y : f64
    %is_ord = arith.cmpf ord, %x, %y : f64
    %is_uge = arith.cmpf uge, %x, %y : f64
    %is_nan = math.isnan %x : f64
    %is_finite = math.isfinite %x : f64
    %if_one = arith.uitofp %is_one : i1 to f64
    %if_ueq = arith.uitofp %is_ueq : i1 to f64
    %if_ord = arith.uitofp %is_ord : i1 to f64
    %if_uge = arith.uitofp %is_uge : i1 to f64
    %if_nan = arith.uitofp %is_nan : i1 to f64
    %if_finite = arith.uitofp %is_finite : i1 to f64
    %all = vector.from_elements %addf, %subf, %mulf, %remf, %minimumf, %maximumf, %minnumf,
        %maxnumf, %rectified, %capped, %clampf, %negf, %copysign, %absf, %ceil, %floor, %trunc,
        %round, %roundeven, %fpowi, %if_one, %if_ueq, %if_ord, %if_uge, %if_nan, %if_finite :
        vector<26xf64>
    %bits = arith.bitcast %all : vector<26xf64> to vector<26xi64>
    %nans = math.isnan %all : vector<26xf64>
    %any_nan = arith.constant dense<-1> : vector<26xi64>
    %shown = arith.select %nans, %any_nan, %bits : vector<26xi1>, vector<26xi64>
    vector.store %shown, %out[%row, %c0] : memref<16x26xi64>, vector<26xi64>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x26xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

// Ties, overflow and subnormal results.
memref.global "private" constant @narrow_f64_x : memref<16xf64> = dense<[0.0, -0.0, 1.00048828125,
    1.00146484375, 1.00048828125001, 1.00390625, 1.01171875, -65519.0, 65520.0, 6.1e-05,
    2.9802322387695312e-08, -9.0e-08, 1.0e+300, 0x7FF0000000000000, 0x7FF8000000000000, -123.456]>
func.func @narrow_f64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @narrow_f64_x : memref<16xf64>
  %out = memref.alloc() : memref<16x3xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xf64>
    %f16 = arith.truncf %x : f64 to f16
    %from_f16 = arith.extf %f16 : f16 to f64
    %bf16 = arith.truncf %x : f64 to bf16
    %from_bf16 = arith.extf %bf16 : bf16 to f64
    %f32 = arith.truncf %x : f64 to f32
    %from_f32 = arith.extf %f32 : f32 to f64
    %all = vector.from_elements %from_f16, %from_bf16, %from_f32 : vector<3xf64>
    %bits = arith.bitcast %all : vector<3xf64> to vector<3xi64>
    %nans = math.isnan %all : vector<3xf64>
    %any_nan = arith.constant dense<-1> : vector<3xi64>
    %shown = arith.select %nans, %any_nan, %bits : vector<3xi1>, vector<3xi64>
    vector.store %shown, %out[%row, %c0] : memref<16x3xi64>, vector<3xi64>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x3xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

memref.global "private" constant @from_i64_x : memref<16xi64> = dense<[0, 1, -1, 127, -128, 255,
    257, 2049, 2051, -32768, 65519, 65520, 16777217, -16777219, 9223372036854775807,
    -9223372036854775808]>
func.func @from_i64() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @from_i64_x : memref<16xi64>
  %out = memref.alloc() : memref<16x8xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xi64>
    %s64_f16 = arith.sitofp %x : i64 to f16
    %wide_s64_f16 = arith.extf %s64_f16 : f16 to f64
    %u64_f16 = arith.uitofp %x : i64 to f16
    %wide_u64_f16 = arith.extf %u64_f16 : f16 to f64
    %s64_bf16 = arith.sitofp %x : i64 to bf16
    %wide_s64_bf16 = arith.extf %s64_bf16 : bf16 to f64
    %u64_bf16 = arith.uitofp %x : i64 to bf16
    %wide_u64_bf16 = arith.extf %u64_bf16 : bf16 to f64
    %s64_f32 = arith.sitofp %x : i64 to f32
    %wide_s64_f32 = arith.extf %s64_f32 : f32 to f64
    %u64_f32 = arith.uitofp %x : i64 to f32
    %wide_u64_f32 = arith.extf %u64_f32 : f32 to f64
    %s64_f64 = arith.sitofp %x : i64 to f64
    %u64_f64 = arith.uitofp %x : i64 to f64
    %all = vector.from_elements %wide_s64_f16, %wide_u64_f16, %wide_s64_bf16, %wide_u64_bf16,
        %wide_s64_f32, %wide_u64_f32, %s64_f64, %u64_f64 : vector<8xf64>
    %bits = arith.bitcast %all : vector<8xf64> to vector<8xi64>
    %nans = math.isnan %all : vector<8xf64>
    %any_nan = arith.constant dense<-1> : vector<8xi64>
    %shown = arith.select %nans, %any_nan, %bits : vector<8xi1>, vector<8xi64>
    vector.store %shown, %out[%row, %c0] : memref<16x8xi64>, vector<8xi64>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x8xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

func.func @main() {
  call @on_i64() : () -> ()
  call @on_f64() : () -> ()
  call @narrow_f64() : () -> ()
  call @from_i64() : () -> ()
  return
}
