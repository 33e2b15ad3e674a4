// Subgroup ops within groups of four lanes, whose results are the same at every subgroup size. A
// row for each thread, and a column for each result.
func.func private @printMemrefI32(memref<*xi32>)

// The last cluster of four has only two lanes.
memref.global "private" constant @clusters_x : memref<22xi32> = dense<[-39, -2, 35, -29, 8, 45, -19,
    18, -46, -9, 28, -36, 1, 38, -26, 11, 48, -16, 21, -43, -6, 31]>
func.func @clusters() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 22 : index
  %xs = memref.get_global @clusters_x : memref<22xi32>
  %out = memref.alloc() : memref<22x21xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<22xi32>
    %i1 = arith.trunci %x : i32 to i1
    %i8 = arith.trunci %x : i32 to i8
    %i16 = arith.trunci %x : i32 to i16
    %f32 = arith.sitofp %x : i32 to f32
    %f16 = arith.sitofp %x : i32 to f16
    %bf16 = arith.sitofp %x : i32 to bf16
    %square = arith.muli %x, %x : i32
    %pair = vector.from_elements %x, %square : vector<2xi32>
    %add_i32 = gpu.subgroup_reduce add %x cluster(size = 4) : (i32) -> i32
    %mul_i32 = gpu.subgroup_reduce mul %x cluster(size = 4) : (i32) -> i32
    %minui_i32 = gpu.subgroup_reduce minui %x cluster(size = 4) : (i32) -> i32
    %minsi_i32 = gpu.subgroup_reduce minsi %x cluster(size = 4) : (i32) -> i32
    %maxui_i32 = gpu.subgroup_reduce maxui %x cluster(size = 4) : (i32) -> i32
    %maxsi_i32 = gpu.subgroup_reduce maxsi %x cluster(size = 4) : (i32) -> i32
    %and_i32 = gpu.subgroup_reduce and %x cluster(size = 4) : (i32) -> i32
    %or_i32 = gpu.subgroup_reduce or %x cluster(size = 4) : (i32) -> i32
    %xor_i32 = gpu.subgroup_reduce xor %x cluster(size = 4) : (i32) -> i32
    %add_i1 = gpu.subgroup_reduce add %i1 cluster(size = 4) : (i1) -> i1
    %wide_add_i1 = arith.extsi %add_i1 : i1 to i32
    %maxsi_i1 = gpu.subgroup_reduce maxsi %i1 cluster(size = 4) : (i1) -> i1
    %wide_maxsi_i1 = arith.extsi %maxsi_i1 : i1 to i32
    %mul_i8 = gpu.subgroup_reduce mul %i8 cluster(size = 4) : (i8) -> i8
    %wide_mul_i8 = arith.extsi %mul_i8 : i8 to i32
    %minsi_i8 = gpu.subgroup_reduce minsi %i8 cluster(size = 4) : (i8) -> i8
    %wide_minsi_i8 = arith.extsi %minsi_i8 : i8 to i32
    %maxui_i16 = gpu.subgroup_reduce maxui %i16 cluster(size = 4) : (i16) -> i16
    %wide_maxui_i16 = arith.extsi %maxui_i16 : i16 to i32
    %add_f32 = gpu.subgroup_reduce add %f32 cluster(size = 4) : (f32) -> f32
    %wide_add_f32 = arith.fptosi %add_f32 : f32 to i32
    %maxnumf_f32 = gpu.subgroup_reduce maxnumf %f32 cluster(size = 4) : (f32) -> f32
    %wide_maxnumf_f32 = arith.fptosi %maxnumf_f32 : f32 to i32
    %minimumf_f16 = gpu.subgroup_reduce minimumf %f16 cluster(size = 4) : (f16) -> f16
    %wide_minimumf_f16 = arith.fptosi %minimumf_f16 : f16 to i32
    %add_bf16 = gpu.subgroup_reduce add %bf16 cluster(size = 2) : (bf16) -> bf16
    %wide_add_bf16 = arith.fptosi %add_bf16 : bf16 to i32
    %add_i32_strided = gpu.subgroup_reduce add %x cluster(size = 2, stride = 2) : (i32) -> i32
    %sums = gpu.subgroup_reduce add %pair cluster(size = 2) : (vector<2xi32>) -> vector<2xi32>
    %squares = vector.extract %sums[1] : i32 from vector<2xi32>
    %some = scf.if %i1 -> i32 {
      %among_odd = gpu.subgroup_reduce add %x cluster(size = 4) : (i32) -> i32
      scf.yield %among_odd : i32
    } else {
      %among_even = gpu.subgroup_reduce maxsi %x cluster(size = 2, stride = 2) : (i32) -> i32
      scf.yield %among_even : i32
    }
    %all = vector.from_elements %add_i32, %mul_i32, %minui_i32, %minsi_i32, %maxui_i32, %maxsi_i32,
        %and_i32, %or_i32, %xor_i32, %wide_add_i1, %wide_maxsi_i1, %wide_mul_i8, %wide_minsi_i8,
        %wide_maxui_i16, %wide_add_f32, %wide_maxnumf_f32, %wide_minimumf_f16, %wide_add_bf16,
        %add_i32_strided, %squares, %some : vector<21xi32>
    vector.store %all, %out[%row, %c0] : memref<22x21xi32>, vector<21xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<22x21xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Zeros of both signs and NaNs, shown by their bits.
memref.global "private" constant @extrema_x : memref<12xf32> = dense<[0.0, -0.0, -0.0, 0.0, 1.0,
    0x7FC00000, -2.0, 0xFF800000, 0x7FC00000, 0xFFC00000, -1.0, -3.0]>
func.func @extrema() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 12 : index
  %xs = memref.get_global @extrema_x : memref<12xf32>
  %out = memref.alloc() : memref<12x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<12xf32>
    %minimumf = gpu.subgroup_reduce minimumf %x cluster(size = 2) : (f32) -> f32
    %maximumf = gpu.subgroup_reduce maximumf %x cluster(size = 2) : (f32) -> f32
    %one = arith.constant 1.0 : f32
    %y = arith.addf %x, %one : f32
    %minnumf = gpu.subgroup_reduce minnumf %y cluster(size = 2) : (f32) -> f32
    %maxnumf = gpu.subgroup_reduce maxnumf %y cluster(size = 2) : (f32) -> f32
    %all = vector.from_elements %minimumf, %maximumf, %minnumf, %maxnumf : vector<4xf32>
    %bits = arith.bitcast %all : vector<4xf32> to vector<4xi32>
    %is_nan = math.isnan %all : vector<4xf32>
    %any_nan = arith.constant dense<-1> : vector<4xi32>
    %shown = arith.select %is_nan, %any_nan, %bits : vector<4xi1>, vector<4xi32>
    vector.store %shown, %out[%row, %c0] : memref<12x4xi32>, vector<4xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<12x4xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Four threads are in one subgroup at any size.
memref.global "private" constant @exchanges_x : memref<4xi32> = dense<[10, 21, -33, 43]>
func.func @exchanges() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 4 : index
  %xs = memref.get_global @exchanges_x : memref<4xi32>
  %out = memref.alloc() : memref<4x9xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<4xi32>
    %none = arith.constant 999 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %four = arith.constant 4 : i32
    %f16 = arith.sitofp %x : i32 to f16
    %i8 = arith.trunci %x : i32 to i8
    %bytes = vector.broadcast %i8 : i8 to vector<3xi8>
    %size = gpu.subgroup_size : index
    %width = arith.index_cast %size : index to i32
    %across, %all_valid = gpu.shuffle xor %f16, %three, %width : f16
    %from_f16 = arith.fptosi %across : f16 to i32
    %up, %up_valid = gpu.shuffle up %x, %one, %four : i32
    %from_below = arith.select %up_valid, %up, %none : i32
    %down, %down_valid = gpu.shuffle down %bytes, %one, %four : vector<3xi8>
    %byte = vector.extract %down[2] : i8 from vector<3xi8>
    %wide_byte = arith.extsi %byte : i8 to i32
    %from_above = arith.select %down_valid, %wide_byte, %none : i32
    %wanted = arith.andi %x, %three : i32
    %picked, %picked_valid = gpu.shuffle idx %x, %wanted, %four : i32
    %from_any = arith.select %picked_valid, %picked, %none : i32
    %rotated, %rotated_valid = gpu.rotate %x, 3, 4 : i32
    %from_around = arith.select %rotated_valid, %rotated, %none : i32
    %third = gpu.subgroup_broadcast %x, specific_lane %three : i32
    %first = gpu.subgroup_broadcast %x, first_active_lane : i32
    %lane = arith.andi %first, %three : i32
    %chosen = gpu.subgroup_broadcast %x, specific_lane %lane : i32
    %is_odd = arith.trunci %wanted : i32 to i1
    %leader = scf.if %is_odd -> i32 {
      %first_odd = gpu.subgroup_broadcast %x, first_active_lane : i32
      scf.yield %first_odd : i32
    } else {
      scf.yield %none : i32
    }
    %all = vector.from_elements %from_f16, %from_below, %from_above, %from_any, %from_around,
        %third, %first, %chosen, %leader : vector<9xi32>
    vector.store %all, %out[%row, %c0] : memref<4x9xi32>, vector<9xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<4x9xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @clusters() : () -> ()
  call @extrema() : () -> ()
  call @exchanges() : () -> ()
  return
}
