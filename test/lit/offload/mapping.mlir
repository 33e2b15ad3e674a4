// RUN: tuff-opt %s --offload-parallel-loops --canonicalize | FileCheck %s

// Sixteen bytes a thread, and single elements at the end.
// CHECK-LABEL: @scale(
// CHECK: gpu.launch {{.*}} threads({{.*}}) in (%{{.*}} = %c256,
// CHECK:   vector.load {{.*}} vector<8xf16>
// CHECK:   vector.store {{.*}} vector<8xf16>
// CHECK: } else {
// CHECK:   scf.for
// CHECK:     memref.load
func.func @scale(%m: memref<?xf16>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %x = affine.load %m[%i + 1] : memref<?xf16>
    %y = arith.addf %x, %x : f16
    affine.store %y, %m[%i + 1] : memref<?xf16>
  }
  return
}

// The two loops are one space of 64 x 1024 / 4 threads, and the outer one is the contiguous one.
// CHECK-LABEL: @columns(
// CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %c64,
// CHECK-NOT: scf.
// CHECK: vector.store {{.*}} vector<4xf32>
// CHECK-NEXT: gpu.terminator
func.func @columns(%m: memref<64x1024xf32>, %x: f32) {
  scf.forall (%column) in (1024) {
    scf.forall (%row) in (64) {
      memref.store %x, %m[%row, %column] : memref<64x1024xf32>
    }
  }
  return
}

// Each thread keeps 8 x 4 sums in registers, and loads 12 vectors for 128 products.
// CHECK-LABEL: @product(
// CHECK: %{{.*}}:32 = scf.for
// CHECK-COUNT-8: vector.load %arg0
// CHECK-COUNT-4: vector.load %arg1
// CHECK-NOT: load
// CHECK: scf.yield
// CHECK-COUNT-8: vector.store %{{.*}}, %arg2
func.func @product(%a: memref<1024x64xf32>, %b: memref<64x1024xf32>, %c: memref<1024x1024xf32>) {
  affine.parallel (%i, %j) = (0, 0) to (1024, 1024) {
    affine.for %k = 0 to 64 {
      %x = affine.load %a[%i, %k] : memref<1024x64xf32>
      %y = affine.load %b[%k, %j] : memref<64x1024xf32>
      %old = affine.load %c[%i, %j] : memref<1024x1024xf32>
      %term = arith.mulf %x, %y : f32
      %new = arith.addf %old, %term : f32
      affine.store %new, %c[%i, %j] : memref<1024x1024xf32>
    }
  }
  return
}
