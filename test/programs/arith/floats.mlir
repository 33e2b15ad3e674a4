// Every float op that has an exact result, on f16, bf16 and f32. A row for each pair of edge
// values, and a column for each result. Floats are shown by their bits, with one pattern for any
// NaN.
func.func private @printMemrefI32(memref<*xi32>)

memref.global "private" constant @on_f16_x : memref<16xf16> = dense<[0.0, -0.0, -0.0, 2.5, -3.5,
    0.499, -0.5, 1000.0, 60000.0, -60000.0, 0x7C00, 5.0, 0x7E00, 1.0, 0x7E00, 1.5]>
memref.global "private" constant @on_f16_y : memref<16xf16> = dense<[-0.0, 0.0, 3.0, -1.5, 0.75,
    7.0, -0.5, 0.3, 3.0, 60000.0, 2.0, 0xFC00, 1.0, 0x7E00, 0x7E00, 0.0]>
func.func @on_f16() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_f16_x : memref<16xf16>
  %ys = memref.get_global @on_f16_y : memref<16xf16>
  %out = memref.alloc() : memref<16x26xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xf16>
    %y = memref.load %ys[%row] : memref<16xf16>
    %addf = arith.addf %x, %y : f16
    %subf = arith.subf %x, %y : f16
    %mulf = arith.mulf %x, %y : f16
    %remf = arith.remf %x, %y : f16
    %minimumf = arith.minimumf %x, %y : f16
    %maximumf = arith.maximumf %x, %y : f16
    %zero = arith.constant 0.0 : f16
    %one = arith.constant 1.0 : f16
    %shifted = arith.addf %y, %one : f16
    %minnumf = arith.minnumf %x, %shifted : f16
    %maxnumf = arith.maxnumf %x, %shifted : f16
    %rectified = arith.maximumf %x, %zero : f16
    %capped = arith.minimumf %x, %zero : f16
    %clampf = math.clampf %x to [%one, %y] : f16
    %negf = arith.negf %x : f16
    %copysign = math.copysign %x, %y : f16
    %absf = math.absf %x : f16
    %ceil = math.ceil %x : f16
    %floor = math.floor %x : f16
    %trunc = math.trunc %x : f16
    %round = math.round %x : f16
    %roundeven = math.roundeven %x : f16
    %n = arith.index_cast %row : index to i32
    %fpowi = math.fpowi %y, %n : f16, i32
    %is_one = arith.cmpf one, %x, %y : f16
    %is_ueq = arith.cmpf ueq, %x, %y : f16
    %is_ord = arith.cmpf ord, %x, %y : f16
    %is_uge = arith.cmpf uge, %x, %y : f16
    %is_nan = math.isnan %x : f16
    %is_finite = math.isfinite %x : f16
    %if_one = arith.uitofp %is_one : i1 to f16
    %if_ueq = arith.uitofp %is_ueq : i1 to f16
    %if_ord = arith.uitofp %is_ord : i1 to f16
    %if_uge = arith.uitofp %is_uge : i1 to f16
    %if_nan = arith.uitofp %is_nan : i1 to f16
    %if_finite = arith.uitofp %is_finite : i1 to f16
    %all = vector.from_elements %addf, %subf, %mulf, %remf, %minimumf, %maximumf, %minnumf,
        %maxnumf, %rectified, %capped, %clampf, %negf, %copysign, %absf, %ceil, %floor, %trunc,
        %round, %roundeven, %fpowi, %if_one, %if_ueq, %if_ord, %if_uge, %if_nan, %if_finite :
        vector<26xf16>
    %bits = arith.bitcast %all : vector<26xf16> to vector<26xi16>
    %nans = math.isnan %all : vector<26xf16>
    %any_nan = arith.constant dense<-1> : vector<26xi16>
    %exact = arith.select %nans, %any_nan, %bits : vector<26xi1>, vector<26xi16>
    %shown = arith.extui %exact : vector<26xi16> to vector<26xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x26xi32>, vector<26xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x26xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @on_bf16_x : memref<16xbf16> = dense<[0.0, -0.0, -0.0, 2.5, -3.5,
    0.499, -0.5, 1000.0, 3.3e+38, -3.3e+38, 0x7F80, 5.0, 0x7FC0, 1.0, 0x7FC0, 1.5]>
memref.global "private" constant @on_bf16_y : memref<16xbf16> = dense<[-0.0, 0.0, 3.0, -1.5, 0.75,
    7.0, -0.5, 0.3, 3.0, 3.3e+38, 2.0, 0xFF80, 1.0, 0x7FC0, 0x7FC0, 0.0]>
func.func @on_bf16() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_bf16_x : memref<16xbf16>
  %ys = memref.get_global @on_bf16_y : memref<16xbf16>
  %out = memref.alloc() : memref<16x26xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xbf16>
    %y = memref.load %ys[%row] : memref<16xbf16>
    %addf = arith.addf %x, %y : bf16
    %subf = arith.subf %x, %y : bf16
    %mulf = arith.mulf %x, %y : bf16
    %remf = arith.remf %x, %y : bf16
    %minimumf = arith.minimumf %x, %y : bf16
    %maximumf = arith.maximumf %x, %y : bf16
    %zero = arith.constant 0.0 : bf16
    %one = arith.constant 1.0 : bf16
    %shifted = arith.addf %y, %one : bf16
    %minnumf = arith.minnumf %x, %shifted : bf16
    %maxnumf = arith.maxnumf %x, %shifted : bf16
    %rectified = arith.maximumf %x, %zero : bf16
    %capped = arith.minimumf %x, %zero : bf16
    %clampf = math.clampf %x to [%one, %y] : bf16
    %negf = arith.negf %x : bf16
    %copysign = math.copysign %x, %y : bf16
    %absf = math.absf %x : bf16
    %ceil = math.ceil %x : bf16
    %floor = math.floor %x : bf16
    %trunc = math.trunc %x : bf16
    %round = math.round %x : bf16
    %roundeven = math.roundeven %x : bf16
    %n = arith.index_cast %row : index to i32
    %fpowi = math.fpowi %y, %n : bf16, i32
    %is_one = arith.cmpf one, %x, %y : bf16
    %is_ueq = arith.cmpf ueq, %x, %y : bf16
    %is_ord = arith.cmpf ord, %x, %y : bf16
    %is_uge = arith.cmpf uge, %x, %y : bf16
    %is_nan = math.isnan %x : bf16
    %is_finite = math.isfinite %x : bf16
    %if_one = arith.uitofp %is_one : i1 to bf16
    %if_ueq = arith.uitofp %is_ueq : i1 to bf16
    %if_ord = arith.uitofp %is_ord : i1 to bf16
    %if_uge = arith.uitofp %is_uge : i1 to bf16
    %if_nan = arith.uitofp %is_nan : i1 to bf16
    %if_finite = arith.uitofp %is_finite : i1 to bf16
    %all = vector.from_elements %addf, %subf, %mulf, %remf, %minimumf, %maximumf, %minnumf,
        %maxnumf, %rectified, %capped, %clampf, %negf, %copysign, %absf, %ceil, %floor, %trunc,
        %round, %roundeven, %fpowi, %if_one, %if_ueq, %if_ord, %if_uge, %if_nan, %if_finite :
        vector<26xbf16>
    %bits = arith.bitcast %all : vector<26xbf16> to vector<26xi16>
    %nans = math.isnan %all : vector<26xbf16>
    %any_nan = arith.constant dense<-1> : vector<26xi16>
    %exact = arith.select %nans, %any_nan, %bits : vector<26xi1>, vector<26xi16>
    %shown = arith.extui %exact : vector<26xi16> to vector<26xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x26xi32>, vector<26xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x26xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @on_f32_x : memref<16xf32> = dense<[0.0, -0.0, -0.0, 2.5, -3.5,
    0.499, -0.5, 1000.0, 3.3e+38, -3.3e+38, 0x7F800000, 5.0, 0x7FC00000, 1.0, 0x7FC00000, 1.5]>
memref.global "private" constant @on_f32_y : memref<16xf32> = dense<[-0.0, 0.0, 3.0, -1.5, 0.75,
    7.0, -0.5, 0.3, 3.0, 3.3e+38, 2.0, 0xFF800000, 1.0, 0x7FC00000, 0x7FC00000, 0.0]>
func.func @on_f32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_f32_x : memref<16xf32>
  %ys = memref.get_global @on_f32_y : memref<16xf32>
  %out = memref.alloc() : memref<16x26xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xf32>
    %y = memref.load %ys[%row] : memref<16xf32>
    %addf = arith.addf %x, %y : f32
    %subf = arith.subf %x, %y : f32
    %mulf = arith.mulf %x, %y : f32
    %remf = arith.remf %x, %y : f32
    %minimumf = arith.minimumf %x, %y : f32
    %maximumf = arith.maximumf %x, %y : f32
    %zero = arith.constant 0.0 : f32
    %one = arith.constant 1.0 : f32
    %shifted = arith.addf %y, %one : f32
    %minnumf = arith.minnumf %x, %shifted : f32
    %maxnumf = arith.maxnumf %x, %shifted : f32
    %rectified = arith.maximumf %x, %zero : f32
    %capped = arith.minimumf %x, %zero : f32
    %clampf = math.clampf %x to [%one, %y] : f32
    %negf = arith.negf %x : f32
    %copysign = math.copysign %x, %y : f32
    %absf = math.absf %x : f32
    %ceil = math.ceil %x : f32
    %floor = math.floor %x : f32
    %trunc = math.trunc %x : f32
    %round = math.round %x : f32
    %roundeven = math.roundeven %x : f32
    %n = arith.index_cast %row : index to i32
    %fpowi = math.fpowi %y, %n : f32, i32
    %is_one = arith.cmpf one, %x, %y : f32
    %is_ueq = arith.cmpf ueq, %x, %y : f32
    %is_ord = arith.cmpf ord, %x, %y : f32
    %is_uge = arith.cmpf uge, %x, %y : f32
    %is_nan = math.isnan %x : f32
    %is_finite = math.isfinite %x : f32
    %if_one = arith.uitofp %is_one : i1 to f32
    %if_ueq = arith.uitofp %is_ueq : i1 to f32
    %if_ord = arith.uitofp %is_ord : i1 to f32
    %if_uge = arith.uitofp %is_uge : i1 to f32
    %if_nan = arith.uitofp %is_nan : i1 to f32
    %if_finite = arith.uitofp %is_finite : i1 to f32
    %all = vector.from_elements %addf, %subf, %mulf, %remf, %minimumf, %maximumf, %minnumf,
        %maxnumf, %rectified, %capped, %clampf, %negf, %copysign, %absf, %ceil, %floor, %trunc,
        %round, %roundeven, %fpowi, %if_one, %if_ueq, %if_ord, %if_uge, %if_nan, %if_finite :
        vector<26xf32>
    %bits = arith.bitcast %all : vector<26xf32> to vector<26xi32>
    %nans = math.isnan %all : vector<26xf32>
    %any_nan = arith.constant dense<-1> : vector<26xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<26xi1>, vector<26xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x26xi32>, vector<26xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x26xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @on_f16() : () -> ()
  call @on_bf16() : () -> ()
  call @on_f32() : () -> ()
  return
}
