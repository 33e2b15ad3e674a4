// Loops whose upper bound is their step, at each width. Threads start below, at and above the bound.
memref.global "private" constant @starts : memref<5xi8> = dense<[-128, -6, 0, 3, 127]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %starts = memref.get_global @starts : memref<5xi8>
  %out = memref.alloca() : memref<5x4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%thread, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %none = arith.constant 0 : i32
    %start_i8 = memref.load %starts[%thread] : memref<5xi8>
    %start_i16 = arith.extsi %start_i8 : i8 to i16
    %start_i64 = arith.extsi %start_i8 : i8 to i64
    %start_index = arith.index_cast %start_i8 : i8 to index
    %three_i8 = arith.constant 3 : i8
    %sum_i8 = scf.for %i = %start_i8 to %three_i8 step %three_i8 iter_args(%sum = %none) -> i32 : i8 {
      %word = arith.extsi %i : i8 to i32
      %next = func.call @add_one_less(%sum, %word) : (i32, i32) -> i32
      scf.yield %next : i32
    }
    %three_i16 = arith.constant 3 : i16
    %sum_i16 = scf.for %i = %start_i16 to %three_i16 step %three_i16 iter_args(%sum = %none) -> i32 : i16 {
      %word = arith.extsi %i : i16 to i32
      %next = func.call @add_one_less(%sum, %word) : (i32, i32) -> i32
      scf.yield %next : i32
    }
    %three_i64 = arith.constant 3 : i64
    %sum_i64 = scf.for %i = %start_i64 to %three_i64 step %three_i64 iter_args(%sum = %none) -> i32 : i64 {
      %word = arith.trunci %i : i64 to i32
      %next = func.call @add_one_less(%sum, %word) : (i32, i32) -> i32
      scf.yield %next : i32
    }
    %three_index = arith.constant 3 : index
    %sum_index = scf.for %i = %start_index to %three_index step %three_index iter_args(%sum = %none) -> i32 {
      %word = arith.index_cast %i : index to i32
      %next = func.call @add_one_less(%sum, %word) : (i32, i32) -> i32
      scf.yield %next : i32
    }
    %sums = vector.from_elements %sum_i8, %sum_i16, %sum_i64, %sum_index : vector<4xi32>
    vector.store %sums, %out[%thread, %c0] : memref<5x4xi32>, vector<4xi32>
    gpu.terminator
  }
  affine.for %row = 0 to 5 {
    %sums = vector.load %out[%row, %c0] : memref<5x4xi32>, vector<4xi32>
    vector.print %sums : vector<4xi32>
  }
  return
}

// One less, so that the round at zero shows in the sum.
func.func @add_one_less(%sum: i32, %x: i32) -> i32 {
  %one = arith.constant 1 : i32
  %less = arith.subi %x, %one : i32
  %next = arith.addi %sum, %less : i32
  return %next : i32
}
