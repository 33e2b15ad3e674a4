// RUN: tuff-opt %s --lower-affine --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @loop(
// CHECK-SAME: %[[M:.*]]: memref<?xf32>, %[[N:.*]]: index
// CHECK: %[[END:.*]] = arith.minsi %[[N]], %c8
// CHECK: scf.for %[[I:.*]] = %c0 to %[[END]] step %c2
// CHECK:   %[[HALF:.*]] = arith.shrsi %[[I]], %c1
// CHECK:   %[[X:.*]] = memref.load %[[M]][%[[HALF]]]
// CHECK:   %[[TEST:.*]] = arith.cmpi sge
// CHECK:   scf.if %[[TEST]]
// CHECK:     %[[REST:.*]] = arith.remsi %[[I]], %c3
// CHECK:     %[[MOD:.*]] = arith.select %{{.*}}, %{{.*}}, %[[REST]]
// CHECK:     memref.store %[[X]], %[[M]][%[[MOD]]]
// CHECK-NOT: affine.
func.func @loop(%m: memref<?xf32>, %n: index) {
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 8)>()[%n] step 2 {
    %x = affine.load %m[%i floordiv 2] : memref<?xf32>
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
      affine.store %x, %m[%i mod 3] : memref<?xf32>
    }
    affine.prefetch %m[%i], read, locality<3>, data : memref<?xf32>
  }
  return
}

// CHECK-LABEL: @reduce(
// CHECK: %[[ZERO:.*]] = arith.constant 0.0
// CHECK: scf.parallel {{.*}} init (%[[ZERO]])
// CHECK:   vector.load
// CHECK:   scf.reduce
// CHECK:     arith.addf
func.func @reduce(%m: memref<8xf32>) -> f32 {
  %r = affine.parallel (%i) = (0) to (8) step (2) reduce ("addf") -> f32 {
    %x = affine.vector_load %m[%i] : memref<8xf32>, vector<2xf32>
    %pair = vector.reduction <add>, %x : vector<2xf32> into f32
    affine.yield %pair : f32
  }
  return %r : f32
}

// -----
func.func @zero(%n: index) -> index {
  // expected-error @below {{divides by 0}}
  %r = affine.apply affine_map<(d0) -> (d0 floordiv 0)>(%n)
  return %r : index
}

// -----
func.func @deeper(%m: memref<8xf32>, %v: vector<2x2xf32>) {
  // expected-error @below {{needs a memref of at least its vector's rank}}
  affine.vector_store %v, %m[0] : memref<8xf32>, vector<2x2xf32>
  return
}
