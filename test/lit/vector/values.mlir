// What upstream cannot lower for a CPU, so that its results were worked out from the definitions.
// Each line is printed by the host, and then by a kernel.
// RUN: tuff-run %s > %t
// RUN: head -n 12 %t | FileCheck %s --match-full-lines
// RUN: tail -n +13 %t | FileCheck %s --match-full-lines

#products = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"]}

func.func @exercise(%table: memref<3x4xi32>, %c1: index) {
  %c0 = arith.constant 0 : index
  %tile = vector.load %table[%c1, %c1] : memref<3x4xi32>, vector<2x3xi32>
  // CHECK: ( ( 6, 7, 8 ), ( 10, 11, 12 ) )
  vector.print %tile : vector<2x3xi32>

  %row = vector.extract %tile[%c1] : vector<3xi32> from vector<2x3xi32>
  %lane = vector.extract %tile[%c1, %c0] : i32 from vector<2x3xi32>
  %with_row = vector.insert %row, %tile[%c0] : vector<3xi32> into vector<2x3xi32>
  %changed = vector.insert %lane, %with_row[%c1, %c1] : i32 into vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 11, 12 ), ( 10, 10, 12 ) )
  vector.print %changed : vector<2x3xi32>

  %starts = arith.constant dense<[100, 200]> : vector<2xi32>
  %sums, %totals = vector.scan <add>, %tile, %starts {inclusive = true, reduction_dim = 1}
    : vector<2x3xi32>, vector<2xi32>
  // CHECK-NEXT: ( ( 6, 13, 21 ), ( 10, 21, 33 ) )
  // CHECK-NEXT: ( 21, 33 )
  vector.print %sums : vector<2x3xi32>
  vector.print %totals : vector<2xi32>
  %before, %last = vector.scan <mul>, %tile, %row {inclusive = false, reduction_dim = 0}
    : vector<2x3xi32>, vector<3xi32>
  // CHECK-NEXT: ( ( 10, 11, 12 ), ( 60, 77, 96 ) )
  // CHECK-NEXT: ( 60, 77, 96 )
  vector.print %before : vector<2x3xi32>
  vector.print %last : vector<3xi32>

  %bytes = arith.trunci %tile : vector<2x3xi32> to vector<2x3xi8>
  %weights = arith.constant dense<[-128, 1, 100]> : vector<3xi8>
  %wide = vector.contract #products %bytes, %weights, %starts : vector<2x3xi8>, vector<3xi8> into vector<2xi32>
  // CHECK-NEXT: ( 139, 131 )
  vector.print %wide : vector<2xi32>

  %corner = vector.create_mask %c1, %c1 : vector<2x3xi1>
  %outer = vector.mask %corner { vector.outerproduct %starts, %row, %tile : vector<2xi32>, vector<3xi32> }
    : vector<2x3xi1> -> vector<2x3xi32>
  %part = vector.mask %corner { vector.multi_reduction <add>, %tile, %starts [1] : vector<2x3xi32> to vector<2xi32> }
    : vector<2x3xi1> -> vector<2xi32>
  %passed = vector.mask %corner, %sums { vector.yield %changed : vector<2x3xi32> } : vector<2x3xi1> -> vector<2x3xi32>
  // CHECK-NEXT: ( ( 1006, 7, 8 ), ( 10, 11, 12 ) )
  // CHECK-NEXT: ( 106, 200 )
  // CHECK-NEXT: ( ( 10, 13, 21 ), ( 10, 21, 33 ) )
  vector.print %outer : vector<2x3xi32>
  vector.print %part : vector<2xi32>
  vector.print %passed : vector<2x3xi32>

  %scratch = memref.alloca() : memref<3x3xi32>
  vector.store %tile, %scratch[%c1, %c0] : memref<3x3xi32>, vector<2x3xi32>
  %loaded = vector.maskedload %scratch[%c1, %c1], %corner, %sums : memref<3x3xi32>, vector<2x3xi1>, vector<2x3xi32> into vector<2x3xi32>
  // CHECK-NEXT: ( ( 7, 13, 21 ), ( 10, 21, 33 ) )
  vector.print %loaded : vector<2x3xi32>

  %rows = memref.alloca() : memref<2xvector<3xi32>>
  vector.transfer_write %tile, %rows[%c0] : vector<2x3xi32>, memref<2xvector<3xi32>>
  %padded = vector.transfer_read %rows[%c1], %last : memref<2xvector<3xi32>>, vector<2x3xi32>
  // CHECK-NEXT: ( ( 10, 11, 12 ), ( 60, 77, 96 ) )
  vector.print %padded : vector<2x3xi32>
  return
}

memref.global "private" @table : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %stored = memref.load %table[%c0, %c0] : memref<3x4xi32>
  %one = arith.index_cast %stored : i32 to index
  call @exercise(%table, %one) : (memref<3x4xi32>, index) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @exercise(%table, %one) : (memref<3x4xi32>, index) -> ()
    gpu.terminator
  }
  return
}
