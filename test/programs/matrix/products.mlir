// Products of f16 and of 8-bit matrices. Each subgroup takes tiles in turn, so any subgroup size
// gives the same result. Matrix units that take 8 x 8 x 8 can run the first two kernels.
!a = !gpu.mma_matrix<8x8xf16, "AOp">
!b = !gpu.mma_matrix<8x8xf16, "BOp">
!c = !gpu.mma_matrix<8x8xf32, "COp">
!half = !gpu.mma_matrix<8x8xf16, "COp">
!signed_a = !gpu.mma_matrix<8x16xsi8, "AOp">
!signed_b = !gpu.mma_matrix<16x8xsi8, "BOp">
!unsigned_a = !gpu.mma_matrix<8x16xui8, "AOp">
!unsigned_b = !gpu.mma_matrix<16x8xui8, "BOp">
!sums = !gpu.mma_matrix<8x8xi32, "COp">

func.func @checksum(%values: memref<16x16xf32>) {
  %zero = arith.constant 0 : i32
  %prime = arith.constant 31 : i32
  %four = arith.constant 4.0 : f32
  %sum = affine.for %n = 0 to 256 iter_args(%hash = %zero) -> i32 {
    %value = affine.load %values[%n floordiv 16, %n mod 16] : memref<16x16xf32>
    %quarters = arith.mulf %value, %four : f32
    %bits = arith.fptosi %quarters : f32 to i32
    %scaled = arith.muli %hash, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    affine.yield %next : i32
  }
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %row = vector.load %values[%c9, %c0] : memref<16x16xf32>, vector<16xf32>
  vector.print %row : vector<16xf32>
  vector.print %sum : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %halves = memref.alloc() : memref<16x16xf16>
  %bytes = memref.alloc() : memref<16x16xi8>
  %floats = memref.alloc() : memref<16x16xf32>
  %words = memref.alloc() : memref<16x8xi32>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %small = affine.apply affine_map<(i, j) -> ((i * 5 + j * 3) mod 7 - 3)>(%i, %j)
      %large = affine.apply affine_map<(i, j) -> (i * 37 + j * 11)>(%i, %j)
      %integer = arith.index_cast %small : index to i32
      %half = arith.sitofp %integer : i32 to f16
      %byte = arith.index_cast %large : index to i8
      affine.store %half, %halves[%i, %j] : memref<16x16xf16>
      affine.store %byte, %bytes[%i, %j] : memref<16x16xi8>
    }
  }
  %any_halves = memref.cast %halves : memref<16x16xf16> to memref<*xf16>
  %any_bytes = memref.cast %bytes : memref<16x16xi8> to memref<*xi8>
  %any_floats = memref.cast %floats : memref<16x16xf32> to memref<*xf32>
  %any_words = memref.cast %words : memref<16x8xi32> to memref<*xi32>
  gpu.host_register %any_halves : memref<*xf16>
  gpu.host_register %any_bytes : memref<*xi8>
  gpu.host_register %any_floats : memref<*xf32>
  gpu.host_register %any_words : memref<*xi32>

  // floats = relu(H * H^T / 2 - H), stored transposed.
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %subgroup = gpu.subgroup_id : index
    %subgroups = gpu.num_subgroups : index
    %zero = arith.constant 0.0 : f32
    %two = arith.constant 2.0 : f32
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %twos = gpu.subgroup_mma_constant_matrix %two : !c
    %row = arith.muli %bx, %c8 : index
    scf.for %tile = %subgroup to %c2 step %subgroups {
      %column = arith.muli %tile, %c8 : index
      %product = scf.for %k = %c0 to %c16 step %c8 iter_args(%sum = %zeros) -> !c {
        %a = gpu.subgroup_mma_load_matrix %halves[%row, %k] {leadDimension = 16 : index}
          : memref<16x16xf16> -> !a
        %b = gpu.subgroup_mma_load_matrix %halves[%column, %k] {leadDimension = 16 : index, transpose}
          : memref<16x16xf16> -> !b
        %next = gpu.subgroup_mma_compute %a, %b, %sum {b_transpose} : !a, !b -> !c
        scf.yield %next : !c
      }
      %narrow = gpu.subgroup_mma_load_matrix %halves[%row, %column] {leadDimension = 16 : index}
        : memref<16x16xf16> -> !half
      %negated = gpu.subgroup_mma_elementwise negatef %narrow : (!half) -> !half
      %bias = gpu.subgroup_mma_elementwise extf %negated : (!half) -> !c
      %halved = gpu.subgroup_mma_elementwise divf %product, %twos : (!c, !c) -> !c
      %biased = gpu.subgroup_mma_elementwise addf %halved, %bias : (!c, !c) -> !c
      %relu = gpu.subgroup_mma_elementwise maxf %biased, %zeros : (!c, !c) -> !c
      gpu.subgroup_mma_store_matrix %relu, %floats[%column, %row] {leadDimension = 16 : index, transpose}
        : !c, memref<16x16xf32>
    }
    gpu.terminator
  }
  call @checksum(%floats) : (memref<16x16xf32>) -> ()

  // The same bytes as signed numbers, and as unsigned ones.
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %seven = arith.constant 7 : i32
    %sevens = gpu.subgroup_mma_constant_matrix %seven : !sums
    %a = gpu.subgroup_mma_load_matrix %bytes[%c8, %c0] {leadDimension = 16 : index}
      : memref<16x16xi8> -> !signed_a
    %b = gpu.subgroup_mma_load_matrix %bytes[%c0, %c8] {leadDimension = 16 : index}
      : memref<16x16xi8> -> !signed_b
    %signed = gpu.subgroup_mma_compute %a, %b, %sevens : !signed_a, !signed_b -> !sums
    %negated = gpu.subgroup_mma_elementwise negates %signed : (!sums) -> !sums
    %divided = gpu.subgroup_mma_elementwise divs %negated, %sevens : (!sums, !sums) -> !sums
    gpu.subgroup_mma_store_matrix %divided, %words[%c0, %c0] {leadDimension = 8 : index}
      : !sums, memref<16x8xi32>
    %x = gpu.subgroup_mma_load_matrix %bytes[%c8, %c0] {leadDimension = 16 : index}
      : memref<16x16xi8> -> !unsigned_a
    %y = gpu.subgroup_mma_load_matrix %bytes[%c0, %c8] {leadDimension = 16 : index}
      : memref<16x16xi8> -> !unsigned_b
    %unsigned = gpu.subgroup_mma_compute %x, %y, %sevens : !unsigned_a, !unsigned_b -> !sums
    gpu.subgroup_mma_store_matrix %unsigned, %words[%c8, %c0] {leadDimension = 8 : index}
      : !sums, memref<16x8xi32>
    gpu.terminator
  }
  scf.for %i = %c1 to %c16 step %c8 {
    %row = vector.load %words[%i, %c0] : memref<16x8xi32>, vector<8xi32>
    vector.print %row : vector<8xi32>
  }

  // Unaligned tiles, which no matrix unit takes, and a loop that swaps two of them.
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %c3 = arith.constant 3 : index
    %a = gpu.subgroup_mma_load_matrix %halves[%c1, %c3] {leadDimension = 16 : index} : memref<16x16xf16> -> !a
    %b = gpu.subgroup_mma_load_matrix %halves[%c2, %c1] {leadDimension = 15 : index} : memref<16x16xf16> -> !b
    %old = gpu.subgroup_mma_load_matrix %floats[%c0, %c3] {leadDimension = 16 : index} : memref<16x16xf32> -> !c
    %last:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %old, %y = %old) -> (!c, !c) {
      %next = gpu.subgroup_mma_compute %a, %b, %x : !a, !b -> !c
      scf.yield %y, %next : !c, !c
    }
    %least = gpu.subgroup_mma_elementwise minf %last#0, %last#1 : (!c, !c) -> !c
    gpu.subgroup_mma_store_matrix %least, %floats[%c8, %c3] {leadDimension = 16 : index} : !c, memref<16x16xf32>
    gpu.terminator
  }
  call @checksum(%floats) : (memref<16x16xf32>) -> ()
  return
}
