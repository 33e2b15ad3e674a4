// Every kind of access, on the host and then in a kernel. The table is 5 x 6, so that rows and
// tiles hang over its edges, and lanes that are masked off lie far outside it.
!table = memref<?x?xi32>
!sparse = memref<3x3xi32, strided<[?, 2], offset: 1>>

func.func @fill(%table: !table) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %first = arith.constant dense<[0, 1, 2, 3, 4, 5]> : vector<6xi32>
  %tens = arith.constant dense<10> : vector<6xi32>
  %end = scf.for %i = %c0 to %c5 step %c1 iter_args(%row = %first) -> vector<6xi32> {
    vector.store %row, %table[%i, %c0] : !table, vector<6xi32>
    %next = arith.addi %row, %tens : vector<6xi32>
    scf.yield %next : vector<6xi32>
  }
  return
}

func.func @show_and_refill(%table: !table) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant -1 : i32
  %all = vector.transfer_read %table[%c0, %c0], %pad : !table, vector<5x6xi32>
  vector.print %all : vector<5x6xi32>
  call @fill(%table) : (!table) -> ()
  return
}

func.func @transfers(%table: !table, %c3: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %inside = vector.transfer_read %table[%c1, %c1], %pad : !table, vector<2x4xi32>
  %corner = vector.transfer_read %table[%c3, %c3], %pad : !table, vector<3x4xi32>
  %turned = vector.transfer_read %table[%c3, %c3], %pad
    {permutation_map = affine_map<(i, j) -> (j, i)>} : !table, vector<4x3xi32>
  %columns = vector.transfer_read %table[%c3, %c1], %pad
    {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : !table, vector<2x3xi32>
  %point = vector.transfer_read %table[%c3, %c1], %pad : !table, vector<i32>
  vector.print %inside : vector<2x4xi32>
  vector.print %corner : vector<3x4xi32>
  vector.print %turned : vector<4x3xi32>
  vector.print %columns : vector<2x3xi32>
  vector.print %point : vector<i32>

  // A mask has its dimensions in the order of the memref's.
  %mask = vector.create_mask %c1, %c3 : vector<2x4xi1>
  %masked = vector.transfer_read %table[%c1, %c1], %pad, %mask
    {permutation_map = affine_map<(i, j) -> (j, i)>} : !table, vector<4x2xi32>
  %wrapped = vector.mask %mask {
    vector.transfer_read %table[%c3, %c0], %pad {in_bounds = [true, true]} : !table, vector<2x4xi32>
  } : vector<2x4xi1> -> vector<2x4xi32>
  vector.print %masked : vector<4x2xi32>
  vector.print %wrapped : vector<2x4xi32>

  %sparse = memref.subview %table[0, 1] [3, 3] [2, 2] : !table to !sparse
  %spread = vector.transfer_read %sparse[%c1, %c1], %pad : !sparse, vector<3xi32>
  vector.print %spread : vector<3xi32>

  vector.transfer_write %inside, %table[%c3, %c3] {permutation_map = affine_map<(i, j) -> (j, i)>}
    : vector<2x4xi32>, !table
  vector.transfer_write %spread, %sparse[%c0, %c1] : vector<3xi32>, !sparse
  vector.mask %mask { vector.transfer_write %wrapped, %table[%c1, %c0] : vector<2x4xi32>, !table }
    : vector<2x4xi1>
  vector.transfer_write %point, %table[%c0, %c0] : vector<i32>, !table
  call @show_and_refill(%table) : (!table) -> ()
  return
}

func.func @masked_accesses(%table: !table, %c3: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %others = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %three = vector.create_mask %c3 : vector<4xi1>
  %all = vector.create_mask %c9 : vector<4xi1>
  %two = vector.constant_mask [2] : vector<4xi1>
  %holes = vector.shuffle %three, %three [0, 3, 1, 2] : vector<4xi1>, vector<4xi1>
  %tail = vector.maskedload %table[%c4, %c3], %three, %others : !table, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %across = vector.maskedload %table[%c1, %c4], %all, %others : !table, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %expanded = vector.expandload %table[%c4, %c3], %holes, %others : !table, vector<4xi1>, vector<4xi32> into vector<4xi32>
  %offsets = arith.constant dense<[20, 30000, -7, 3]> : vector<4xi16>
  %gathered = vector.gather %table[%c1, %c1] [%offsets], %holes, %others
    : !table, vector<4xi16>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %tail : vector<4xi32>
  vector.print %across : vector<4xi32>
  vector.print %expanded : vector<4xi32>
  vector.print %gathered : vector<4xi32>

  vector.maskedstore %table[%c4, %c4], %two, %others : !table, vector<4xi1>, vector<4xi32>
  vector.compressstore %table[%c3, %c0], %holes, %others : !table, vector<4xi1>, vector<4xi32>
  vector.scatter %table[%c1, %c1] [%offsets], %holes, %across : !table, vector<4xi16>, vector<4xi1>, vector<4xi32>
  call @show_and_refill(%table) : (!table) -> ()
  return
}

func.func @memrefs_of_vectors(%table: !table, %c3: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pad = arith.constant -1 : i32
  %tile = vector.transfer_read %table[%c3, %c1], %pad : !table, vector<2x4xi32>
  %rows = memref.alloca() : memref<2xvector<4xi32>>
  %first = vector.extract %tile[0] : vector<4xi32> from vector<2x4xi32>
  %second = vector.extract %tile[1] : vector<4xi32> from vector<2x4xi32>
  vector.store %second, %rows[%c0] : memref<2xvector<4xi32>>, vector<4xi32>
  memref.store %first, %rows[%c1] : memref<2xvector<4xi32>>
  %back = vector.load %rows[%c1] : memref<2xvector<4xi32>>, vector<4xi32>
  vector.print %back : vector<4xi32>

  %scalars = memref.alloca() {alignment = 64} : memref<2x4xi32>
  vector.transfer_write %tile, %scalars[%c0, %c0] : vector<2x4xi32>, memref<2x4xi32>
  %cast = vector.type_cast %scalars : memref<2x4xi32> to memref<vector<2x4xi32>>
  %whole = memref.load %cast[] : memref<vector<2x4xi32>>
  vector.print %whole : vector<2x4xi32>
  return
}

func.func @exercise(%table: !table, %c3: index) {
  call @fill(%table) : (!table) -> ()
  call @transfers(%table, %c3) : (!table, index) -> ()
  call @masked_accesses(%table, %c3) : (!table, index) -> ()
  call @memrefs_of_vectors(%table, %c3) : (!table, index) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %table = memref.alloc(%c5, %c6) : !table
  call @fill(%table) : (!table) -> ()
  %stored = memref.load %table[%c0, %c3] : !table
  %three = arith.index_cast %stored : i32 to index
  call @exercise(%table, %three) : (!table, index) -> ()
  %table_any = memref.cast %table : !table to memref<*xi32>
  gpu.host_register %table_any : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @exercise(%table, %three) : (!table, index) -> ()
    gpu.terminator
  }
  return
}
