// gpu.all_reduce, with short last subgroups too. Every thread adds its results to the totals shown.
func.func private @printMemrefI32(memref<*xi32>)

// Sizes that only the launch knows.
func.func @reduce(%width: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = arith.constant 3 : index
  %out = memref.alloc() : memref<5xi32>
  %zeros = arith.constant dense<0> : vector<5xi32>
  vector.store %zeros, %out[%c0] : memref<5xi32>, vector<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %width, %sy = %height, %sz = %c1) {
    %row_start = arith.muli %ty, %sx : index
    %thread = arith.addi %row_start, %tx : index
    %id = arith.index_cast %thread : index to i32
    %c37 = arith.constant 37 : i32
    %c101 = arith.constant 101 : i32
    %spread = arith.muli %id, %c37 : i32
    %x = arith.remui %spread, %c101 : i32
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    %f32 = arith.sitofp %x : i32 to f32
    %most_f32 = gpu.all_reduce maximumf %f32 {} : (f32) -> f32
    %most = arith.fptosi %most_f32 : f32 to i32
    %i8 = arith.trunci %spread : i32 to i8
    %least_i8 = gpu.all_reduce minsi %i8 uniform {} : (i8) -> i8
    %least = arith.extsi %least_i8 : i8 to i32
    // Associative but not commutative: the last value that is odd.
    %last_odd = gpu.all_reduce %x uniform {
    ^bb0(%left: i32, %right: i32):
      %is_odd = arith.trunci %right : i32 to i1
      %kept = arith.select %is_odd, %right, %left : i32
      gpu.yield %kept : i32
    } : (i32) -> i32
    %rounds = arith.index_cast %most : i32 to index
    %c40 = arith.constant 40 : index
    %repeated = scf.for %round = %c0 to %rounds step %c40 iter_args(%so_far = %sum) -> i32 {
      %mixed = arith.addi %so_far, %x : i32
      %next = gpu.all_reduce xor %mixed uniform {} : (i32) -> i32
      scf.yield %next : i32
    }
    %all = vector.from_elements %sum, %most, %least, %last_odd, %repeated : vector<5xi32>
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

// A constant size that fills every subgroup.
func.func @reduce_full() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %width = arith.constant 64 : index
  %height = arith.constant 2 : index
  %out = memref.alloc() : memref<5xi32>
  %zeros = arith.constant dense<0> : vector<5xi32>
  vector.store %zeros, %out[%c0] : memref<5xi32>, vector<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %width, %sy = %height, %sz = %c1) {
    %row_start = arith.muli %ty, %sx : index
    %thread = arith.addi %row_start, %tx : index
    %id = arith.index_cast %thread : index to i32
    %c37 = arith.constant 37 : i32
    %c101 = arith.constant 101 : i32
    %spread = arith.muli %id, %c37 : i32
    %x = arith.remui %spread, %c101 : i32
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    %f32 = arith.sitofp %x : i32 to f32
    %most_f32 = gpu.all_reduce maximumf %f32 {} : (f32) -> f32
    %most = arith.fptosi %most_f32 : f32 to i32
    %i8 = arith.trunci %spread : i32 to i8
    %least_i8 = gpu.all_reduce minsi %i8 uniform {} : (i8) -> i8
    %least = arith.extsi %least_i8 : i8 to i32
    // Associative but not commutative: the last value that is odd.
    %last_odd = gpu.all_reduce %x uniform {
    ^bb0(%left: i32, %right: i32):
      %is_odd = arith.trunci %right : i32 to i1
      %kept = arith.select %is_odd, %right, %left : i32
      gpu.yield %kept : i32
    } : (i32) -> i32
    %rounds = arith.index_cast %most : i32 to index
    %c40 = arith.constant 40 : index
    %repeated = scf.for %round = %c0 to %rounds step %c40 iter_args(%so_far = %sum) -> i32 {
      %mixed = arith.addi %so_far, %x : i32
      %next = gpu.all_reduce xor %mixed uniform {} : (i32) -> i32
      scf.yield %next : i32
    }
    %all = vector.from_elements %sum, %most, %least, %last_odd, %repeated : vector<5xi32>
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
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %c30 = arith.constant 30 : index
  scf.for %width = %c1 to %c30 step %c11 {
    func.call @reduce(%width) : (index) -> ()
  }
  call @reduce_full() : () -> ()
  return
}
