// Upstream finds the same module in what tuff prints, from either form and in either form.
// REQUIRES: mlir-opt
// RUN: mlir-opt %s > %t
// RUN: tuff-opt %s | mlir-opt | diff %t -
// RUN: mlir-opt %s --mlir-print-op-generic | tuff-opt | mlir-opt | diff %t -
// RUN: tuff-opt %t --mlir-print-op-generic | mlir-opt | diff %t -

// The ops and spellings that the programs in test/programs/vector leave out.
func.func @rest(%m: memref<4x8xf32>, %rows: memref<?x?xvector<2x4xf32>>, %point: memref<f32>, %i: index,
                %v: vector<2x4xf32>, %row: vector<4xf32>, %mask: vector<4xi1>, %x: f32) {
  %0:2 = vector.scan <add>, %v, %row {inclusive = false, reduction_dim = 0} : vector<2x4xf32>, vector<4xf32>
  %1 = vector.load %m[%i, %i] {alignment = 16, nontemporal = true} : memref<4x8xf32>, vector<2x4xf32>
  %2 = vector.transfer_read %rows[%i, %i], %v : memref<?x?xvector<2x4xf32>>, vector<3x2x4xf32>
  vector.transfer_write %2, %rows[%i, %i] {in_bounds = [true]} : vector<3x2x4xf32>, memref<?x?xvector<2x4xf32>>
  %3 = vector.transfer_read %point[], %x {permutation_map = affine_map<() -> (0)>} : memref<f32>, vector<1xf32>
  %4 = vector.extract %v[%i, -1] : f32 from vector<2x4xf32>
  %5 = vector.shuffle %row, %row [-1, 7] : vector<4xf32>, vector<4xf32>
  %6 = vector.reduction <mul>, %row, %x fastmath<reassoc> : vector<4xf32> into f32
  %7 = vector.mask %mask, %row { vector.yield %row : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %8 = vector.mask %mask, %row { vector.transfer_read %m[%i, %i], %x : memref<4x8xf32>, vector<4xf32> }
    : vector<4xi1> -> vector<4xf32>
  vector.mask %mask {} : vector<4xi1>
  %9 = vector.constant_mask [1] : vector<i1>
  %10 = vector.extract %9[] : i1 from vector<i1>
  vector.print
  vector.print punctuation <open>
  vector.print %x : f32 punctuation <no_punctuation>
  return
}
