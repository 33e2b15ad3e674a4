// Casts between the types of up to 32 bits. A row for each value, and a column for each result.
// Floats are shown by their bits, with one pattern for any NaN.
func.func private @printMemrefI32(memref<*xi32>)

// Ties, overflow and subnormal results.
memref.global "private" constant @narrow_f32_x : memref<16xf32> = dense<[0.0, -0.0, 1.00048828125,
    1.00146484375, 1.0004884, 1.00390625, 1.01171875, -65519.0, 65520.0, 6.1e-05,
    2.9802322387695312e-08, -9.0e-08, 3.4e+38, 0x7F800000, 0x7FC00000, -123.456]>
func.func @narrow_f32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @narrow_f32_x : memref<16xf32>
  %out = memref.alloc() : memref<16x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xf32>
    %f16 = arith.truncf %x : f32 to f16
    %from_f16 = arith.extf %f16 : f16 to f32
    %bf16 = arith.truncf %x : f32 to bf16
    %from_bf16 = arith.extf %bf16 : bf16 to f32
    %square = arith.mulf %f16, %f16 : f16
    %sum = arith.addf %square, %f16 : f16
    %from_square = arith.extf %square : f16 to f32
    %from_sum = arith.extf %sum : f16 to f32
    %all = vector.from_elements %from_f16, %from_bf16, %from_square, %from_sum : vector<4xf32>
    %bits = arith.bitcast %all : vector<4xf32> to vector<4xi32>
    %nans = math.isnan %all : vector<4xf32>
    %any_nan = arith.constant dense<-1> : vector<4xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<4xi1>, vector<4xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x4xi32>, vector<4xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x4xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @from_i32_x : memref<17xi32> = dense<[0, 1, -1, 127, -128, 255,
    257, 2049, 2051, -32768, 65519, 65520, 16777217, -16777219, 2147483647, -2147483648,
    -1793614719]>
func.func @from_i32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 17 : index
  %xs = memref.get_global @from_i32_x : memref<17xi32>
  %out = memref.alloc() : memref<17x14xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<17xi32>
    %i1 = arith.trunci %x : i32 to i1
    %i8 = arith.trunci %x : i32 to i8
    %i16 = arith.trunci %x : i32 to i16
    %s1_f32 = arith.sitofp %i1 : i1 to f32
    %u1_f32 = arith.uitofp %i1 : i1 to f32
    %s8_bf16 = arith.sitofp %i8 : i8 to bf16
    %wide_s8_bf16 = arith.extf %s8_bf16 : bf16 to f32
    %u8_bf16 = arith.uitofp %i8 : i8 to bf16
    %wide_u8_bf16 = arith.extf %u8_bf16 : bf16 to f32
    %s16_f16 = arith.sitofp %i16 : i16 to f16
    %wide_s16_f16 = arith.extf %s16_f16 : f16 to f32
    %u16_f16 = arith.uitofp %i16 : i16 to f16
    %wide_u16_f16 = arith.extf %u16_f16 : f16 to f32
    %s16_bf16 = arith.sitofp %i16 : i16 to bf16
    %wide_s16_bf16 = arith.extf %s16_bf16 : bf16 to f32
    %u16_bf16 = arith.uitofp %i16 : i16 to bf16
    %wide_u16_bf16 = arith.extf %u16_bf16 : bf16 to f32
    %s32_f16 = arith.sitofp %x : i32 to f16
    %wide_s32_f16 = arith.extf %s32_f16 : f16 to f32
    %u32_f16 = arith.uitofp %x : i32 to f16
    %wide_u32_f16 = arith.extf %u32_f16 : f16 to f32
    %s32_bf16 = arith.sitofp %x : i32 to bf16
    %wide_s32_bf16 = arith.extf %s32_bf16 : bf16 to f32
    %u32_bf16 = arith.uitofp %x : i32 to bf16
    %wide_u32_bf16 = arith.extf %u32_bf16 : bf16 to f32
    %s32_f32 = arith.sitofp %x : i32 to f32
    %u32_f32 = arith.uitofp %x : i32 to f32
    %all = vector.from_elements %s1_f32, %u1_f32, %wide_s8_bf16, %wide_u8_bf16, %wide_s16_f16,
        %wide_u16_f16, %wide_s16_bf16, %wide_u16_bf16, %wide_s32_f16, %wide_u32_f16, %wide_s32_bf16,
        %wide_u32_bf16, %s32_f32, %u32_f32 : vector<14xf32>
    %bits = arith.bitcast %all : vector<14xf32> to vector<14xi32>
    %nans = math.isnan %all : vector<14xf32>
    %any_nan = arith.constant dense<-1> : vector<14xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<14xi1>, vector<14xi32>
    vector.store %shown, %out[%row, %c0] : memref<17x14xi32>, vector<14xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<17x14xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @to_integers_x : memref<8xf32> = dense<[0.0, -0.9, 1.5, -2.5, 99.9,
    127.0, -127.4, -128.0]>
func.func @to_integers() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 8 : index
  %xs = memref.get_global @to_integers_x : memref<8xf32>
  %out = memref.alloc() : memref<8x9xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<8xf32>
    %size = math.absf %x : f32
    %f16 = arith.truncf %x : f32 to f16
    %size_f16 = math.absf %f16 : f16
    %bf16 = arith.truncf %x : f32 to bf16
    %size_bf16 = math.absf %bf16 : bf16
    %f32_s8 = arith.fptosi %x : f32 to i8
    %wide_f32_s8 = arith.extsi %f32_s8 : i8 to i32
    %f32_u8 = arith.fptoui %size : f32 to i8
    %wide_f32_u8 = arith.extui %f32_u8 : i8 to i32
    %f16_s16 = arith.fptosi %f16 : f16 to i16
    %wide_f16_s16 = arith.extsi %f16_s16 : i16 to i32
    %f16_u16 = arith.fptoui %size_f16 : f16 to i16
    %wide_f16_u16 = arith.extui %f16_u16 : i16 to i32
    %bf16_s8 = arith.fptosi %bf16 : bf16 to i8
    %wide_bf16_s8 = arith.extsi %bf16_s8 : i8 to i32
    %bf16_u8 = arith.fptoui %size_bf16 : bf16 to i8
    %wide_bf16_u8 = arith.extui %bf16_u8 : i8 to i32
    %bf16_s32 = arith.fptosi %bf16 : bf16 to i32
    %bf16_u32 = arith.fptoui %size_bf16 : bf16 to i32
    %half_bits = arith.bitcast %f16 : f16 to i16
    %as_brain = arith.bitcast %f16 : f16 to bf16
    %brain_bits = arith.bitcast %as_brain : bf16 to i16
    %low_byte = arith.trunci %brain_bits : i16 to i8
    %byte_again = arith.extsi %low_byte : i8 to i16
    %mixed = arith.xori %half_bits, %byte_again : i16
    %as_index = arith.index_cast %mixed : i16 to index
    %through_index = arith.index_cast %as_index : index to i32
    %all = vector.from_elements %wide_f32_s8, %wide_f32_u8, %wide_f16_s16, %wide_f16_u16,
        %wide_bf16_s8, %wide_bf16_u8, %bf16_s32, %bf16_u32, %through_index : vector<9xi32>
    vector.store %all, %out[%row, %c0] : memref<8x9xi32>, vector<9xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<8x9xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Narrow values in control flow, the counter too.
memref.global "private" constant @through_loops_x : memref<4xi8> = dense<[-128, -127, -20, 72]>
func.func @through_loops() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 4 : index
  %xs = memref.get_global @through_loops_x : memref<4xi8>
  %out = memref.alloc() : memref<4x3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<4xi8>
    %zero = arith.constant 0 : i8
    %step = arith.constant 50 : i8
    %half = arith.constant 0.5 : f16
    %tenth = arith.constant 0.1 : bf16
    %first = arith.constant -128 : i8
    %sum, %f16, %bf16 = scf.for %i = %first to %x step %step
        iter_args(%s = %zero, %h = %half, %b = %tenth) -> (i8, f16, bf16) : i8 {
      %next_s = arith.addi %s, %i : i8
      %term = arith.sitofp %i : i8 to f16
      %next_h = math.fma %h, %half, %term : f16
      %is_negative = arith.cmpi slt, %next_s, %zero : i8
      %next_b = scf.if %is_negative -> bf16 {
        %more = arith.addf %b, %tenth : bf16
        scf.yield %more : bf16
      } else {
        scf.yield %b : bf16
      }
      scf.yield %next_s, %next_h, %next_b : i8, f16, bf16
    }
    %from_i8 = arith.sitofp %sum : i8 to f32
    %from_f16 = arith.extf %f16 : f16 to f32
    %from_bf16 = arith.extf %bf16 : bf16 to f32
    %all = vector.from_elements %from_i8, %from_f16, %from_bf16 : vector<3xf32>
    %bits = arith.bitcast %all : vector<3xf32> to vector<3xi32>
    %nans = math.isnan %all : vector<3xf32>
    %any_nan = arith.constant dense<-1> : vector<3xi32>
    %shown = arith.select %nans, %any_nan, %bits : vector<3xi1>, vector<3xi32>
    vector.store %shown, %out[%row, %c0] : memref<4x3xi32>, vector<3xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<4x3xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @narrow_f32() : () -> ()
  call @from_i32() : () -> ()
  call @to_integers() : () -> ()
  call @through_loops() : () -> ()
  return
}
