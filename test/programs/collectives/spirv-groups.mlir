// Scans, votes and ballots in the spirv dialect's spelling. Each thread compares its results with
// what they must be at the subgroup size that it sees; the totals shown count the threads that
// agree.
func.func private @printMemrefI32(memref<*xi32>)

// Only every third lane is active, and the last subgroup is short.
func.func @scans() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = arith.constant 70 : index
  %height = arith.constant 1 : index
  %out = memref.alloc() : memref<14xi32>
  %zeros = arith.constant dense<0> : vector<14xi32>
  vector.store %zeros, %out[%c0] : memref<14xi32>, vector<14xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %width, %sy = %height, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %lane_index = gpu.lane_id
    %lane = arith.index_cast %lane_index : index to i32
    // Lanes 1, 4, 7... take part: this one is the kth of n, which a loop counts.
    %phase = arith.remui %lane, %three : i32
    %k = arith.divui %lane, %three : i32
    %size = gpu.subgroup_size : index
    %start = arith.subi %tx, %lane_index : index
    %left = arith.subi %sx, %start : index
    %present = arith.minui %left, %size : index
    %c3 = arith.constant 3 : index
    %n = scf.for %i = %c1 to %present step %c3 iter_args(%count = %zero) -> i32 {
      %more = arith.addi %count, %one : i32
      scf.yield %more : i32
    }
    %k_and_self = arith.addi %k, %one : i32
    %last = arith.subi %n, %one : i32
    %is_first = arith.cmpi eq, %k, %zero : i32
    %is_alone = arith.cmpi eq, %n, %one : i32
    %takes_part = arith.cmpi eq, %phase, %one : i32
    %all = scf.if %takes_part -> vector<14xi32> {
      %true = arith.constant true
      %f16 = arith.constant 1.0 : f16
      %k_i8 = arith.trunci %k : i32 to i8
      %count = gpu.subgroup_reduce add %one : (i32) -> i32
      %inclusive = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %one : i32 -> i32
      %exclusive_f16 = spirv.GroupNonUniformFAdd <Subgroup> <ExclusiveScan> %f16 : f16 -> f16
      %exclusive = arith.fptosi %exclusive_f16 : f16 to i32
      %greatest_i8 = spirv.GroupNonUniformSMax <Subgroup> <ExclusiveScan> %k_i8 : i8 -> i8
      %greatest = arith.extsi %greatest_i8 : i8 to i32
      %least_i8 = arith.constant -128 : i32
      %before = arith.subi %k, %one : i32
      %greatest_before = arith.select %is_first, %least_i8, %before : i32
      %parity = spirv.GroupNonUniformLogicalXor <Subgroup> <InclusiveScan> %true : i1 -> i1
      %is_odd = arith.trunci %k_and_self : i32 to i1
      %elected = spirv.GroupNonUniformElect <Subgroup> : i1
      %all_first = spirv.GroupNonUniformAll <Subgroup> %is_first : i1
      %any_first = spirv.GroupNonUniformAny <Subgroup> %is_first : i1
      %all_equal = spirv.GroupNonUniformAllEqual <Subgroup> %k_i8 : i8, i1
      %ballot = spirv.GroupNonUniformBallot <Subgroup> %true : vector<4xi32>
      %bits = spirv.GroupNonUniformBallotBitCount <Subgroup> <Reduce> %ballot : vector<4xi32> -> i32
      %bits_below = spirv.GroupNonUniformBallotBitCount <Subgroup> <ExclusiveScan> %ballot
          : vector<4xi32> -> i32
      %lowest = spirv.GroupNonUniformBallotFindLSB <Subgroup> %ballot : vector<4xi32>, i32
      %highest_lane = spirv.GroupNonUniformBallotFindMSB <Subgroup> %ballot : vector<4xi32>, i32
      %highest = arith.divui %highest_lane, %three : i32
      %from_last = spirv.GroupNonUniformShuffle <Subgroup> %k, %highest_lane : i32, i32
      %numbers = vector.from_elements %count, %inclusive, %exclusive, %greatest, %bits,
          %bits_below, %lowest, %highest, %from_last : vector<9xi32>
      %right_numbers = vector.from_elements %n, %k_and_self, %k, %greatest_before, %n, %k, %one,
          %last, %last : vector<9xi32>
      %flags = vector.from_elements %parity, %elected, %all_first, %any_first, %all_equal :
          vector<5xi1>
      %right_flags = vector.from_elements %is_odd, %is_first, %is_alone, %true, %is_alone :
          vector<5xi1>
      %numbers_agree = arith.cmpi eq, %numbers, %right_numbers : vector<9xi32>
      %flags_agree = arith.cmpi eq, %flags, %right_flags : vector<5xi1>
      %agree = vector.shuffle %numbers_agree, %flags_agree
          [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13]
          : vector<9xi1>, vector<5xi1>
      %scores = arith.extui %agree : vector<14xi1> to vector<14xi32>
      scf.yield %scores : vector<14xi32>
    } else {
      %nothing_to_check = arith.constant dense<1> : vector<14xi32>
      scf.yield %nothing_to_check : vector<14xi32>
    }
    %columns = arith.constant 14 : index
    scf.for %column = %c0 to %columns step %c1 {
      %result = vector.extract %all[%column] : i32 from vector<14xi32>
      %old = memref.atomic_rmw addi %result, %out[%column] : (i32, memref<14xi32>) -> i32
    }
    gpu.terminator
  }
  %any = memref.cast %out : memref<14xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

// Here each total is of the result times the square of the thread's number.
func.func @quads() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = arith.constant 8 : index
  %height = arith.constant 1 : index
  %out = memref.alloc() : memref<5xi32>
  %zeros = arith.constant dense<0> : vector<5xi32>
  vector.store %zeros, %out[%c0] : memref<5xi32>, vector<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %width, %sy = %height, %sz = %c1) {
    %one = arith.constant 1 : i32
    %two = spirv.Constant 2 : i32
    %four = spirv.Constant 4 : i32
    %x = arith.index_cast %tx : index to i32
    %weight = arith.muli %x, %x : i32
    %f32 = arith.sitofp %x : i32 to f32
    %across = spirv.GroupNonUniformShuffleXor <Subgroup> %x, %one : i32, i32
    %diagonal = spirv.GroupNonUniformQuadSwap <Subgroup> %x %two : i32, i32
    %rotated = spirv.GroupNonUniformRotateKHR <Subgroup> %x, %one, cluster_size(%four)
        : i32, i32, i32 -> i32
    %least_f32 = spirv.GroupNonUniformFMin <Subgroup> <ClusteredReduce> %f32 cluster_size(%four)
        : f32, i32 -> f32
    %least = arith.fptosi %least_f32 : f32 to i32
    %from_two = spirv.GroupNonUniformBroadcast <Subgroup> %x, %two : i32, i32
    %three = arith.constant 3 : i32
    %broadcast = arith.andi %from_two, %three : i32
    %weighted_across = arith.muli %across, %weight : i32
    %weighted_diagonal = arith.muli %diagonal, %weight : i32
    %weighted_rotated = arith.muli %rotated, %weight : i32
    %weighted_least = arith.muli %least, %weight : i32
    %weighted_broadcast = arith.muli %broadcast, %weight : i32
    %all = vector.from_elements %weighted_across, %weighted_diagonal, %weighted_rotated,
        %weighted_least, %weighted_broadcast : vector<5xi32>
    %columns = arith.constant 5 : index
    scf.for %column = %c0 to %columns step %c1 {
      %result = vector.extract %all[%column] : i32 from vector<5xi32>
      %old = memref.atomic_rmw addi %result, %out[%column] : (i32, memref<5xi32>) -> i32
    }
    gpu.terminator
  }
  %any = memref.cast %out : memref<5xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @scans() : () -> ()
  call @quads() : () -> ()
  return
}
