// RUN: tuff-opt %s --lower-vector --split-input-file --verify-diagnostics | FileCheck %s

// Rows that are in bounds are one load each, also when the vector is transposed.
// CHECK-LABEL: func.func @in_bounds
// CHECK-NOT: scf.if
// CHECK-COUNT-2: vector.load {{.*}} vector<4xf32>
// CHECK-NOT: load
// CHECK: vector.from_elements {{.*}} : vector<4x2xf32>
func.func @in_bounds(%m: memref<?x?xf32>, %i: index, %pad: f32) -> vector<4x2xf32> {
  %v = vector.transfer_read %m[%i, %i], %pad
    {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : memref<?x?xf32>, vector<4x2xf32>
  return %v : vector<4x2xf32>
}

// A row that may hang over the edge is tested whole, and only then lane by lane.
// CHECK-LABEL: func.func @edge
// CHECK: %[[LAST:.*]] = arith.constant 96 : index
// CHECK: %[[FITS:.*]] = arith.cmpi ule, %{{.*}}, %[[LAST]]
// CHECK: scf.if %[[FITS]] {
// CHECK-NEXT: vector.store
// CHECK-NEXT: } else {
// CHECK-COUNT-4: memref.store
func.func @edge(%m: memref<100xf32>, %i: index, %v: vector<4xf32>) {
  vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<100xf32>
  return
}

// The last lane of a vector.create_mask stands for all of them.
// CHECK-LABEL: func.func @masked
// CHECK: %[[THREE:.*]] = arith.constant 3 : index
// CHECK: %[[ALL:.*]] = arith.cmpi sgt, %{{.*}}, %[[THREE]]
// CHECK-NOT: arith.andi
// CHECK: scf.if %[[ALL]]
// CHECK-NEXT: vector.store
func.func @masked(%m: memref<?xf32>, %i: index, %n: index, %v: vector<4xf32>) {
  %mask = vector.create_mask %n : vector<4xi1>
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// Lanes that are known to be off leave no trace.
// CHECK-LABEL: func.func @known_mask
// CHECK-NOT: scf.if
// CHECK-COUNT-2: memref.store
// CHECK-NEXT: return
func.func @known_mask(%m: memref<?xf32>, %i: index, %v: vector<4xf32>) {
  %mask = vector.constant_mask [2] : vector<4xi1>
  vector.maskedstore %m[%i], %mask, %v : memref<?xf32>, vector<4xi1>, vector<4xf32>
  return
}

// A later row is as aligned as the stride lets it be.
// CHECK-LABEL: func.func @aligned_rows
// CHECK: vector.store {{.*}} {alignment = 16 : i64}
// CHECK: vector.store {{.*}} {alignment = 8 : i64}
func.func @aligned_rows(%m: memref<8x6xf32>, %i: index, %v: vector<2x4xf32>) {
  vector.store %v, %m[%i, %i] {alignment = 16} : memref<8x6xf32>, vector<2x4xf32>
  return
}

// CHECK-LABEL: func.func @ordered
// CHECK-SAME: %[[START:[^:]*]]: f32
// CHECK: %[[LANES:.*]]:2 = vector.to_elements
// CHECK: %[[FIRST:.*]] = arith.addf {{.*}}%[[LANES]]#0 fastmath<nnan>
// CHECK: arith.addf %[[FIRST]], %[[LANES]]#1 fastmath<nnan>
func.func @ordered(%start: f32, %v: vector<2xf32>) -> f32 {
  %sum = vector.reduction <add>, %v, %start fastmath<nnan> : vector<2xf32> into f32
  return %sum : f32
}

// -----

#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]}

func.func @too_large(%v: vector<256x256xf32>) -> vector<256x256xf32> {
  // expected-error @below {{use smaller vectors in a loop}}
  %square = vector.contract #matmul %v, %v, %v : vector<256x256xf32>, vector<256x256xf32> into vector<256x256xf32>
  return %square : vector<256x256xf32>
}
