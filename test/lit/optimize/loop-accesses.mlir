// RUN: tuff-opt %s --promote-loop-accesses --canonicalize | FileCheck %s

gpu.module @kernels {
  // With no iterations the place is not touched.
  // CHECK-LABEL: @proved(
  // CHECK: %[[RUNS:.*]] = arith.cmpi sgt, %arg2, %c0
  // CHECK: %[[FIRST:.*]] = scf.if %[[RUNS]]
  // CHECK-NEXT: memref.load %arg1
  // CHECK: %[[LAST:.*]] = scf.for {{.*}} = %[[FIRST]])
  // CHECK-NOT: %arg1
  // CHECK: scf.if %[[RUNS]]
  // CHECK-NEXT: memref.store %[[LAST]], %arg1
  gpu.func @proved(%in: memref<?xf32>, %out: memref<f32> {llvm.noalias}, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %k = %c0 to %n step %c1 {
      %x = memref.load %in[%k] : memref<?xf32>
      %old = memref.load %out[] : memref<f32>
      %new = arith.addf %old, %x : f32
      memref.store %new, %out[] : memref<f32>
    }
    gpu.return
  }

  // CHECK-LABEL: @checked(
  // CHECK: %[[FAST:.*]] = spirv.mlir.referenceof
  // CHECK: scf.if %[[FAST]]
  // CHECK:   scf.for {{.*}} iter_args
  // CHECK: } else {
  // CHECK-NEXT: scf.for %{{.*}} step %c1 {
  gpu.func @checked(%in: memref<?xf32>, %out: memref<f32>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %k = %c0 to %n step %c1 {
      %x = memref.load %in[%k] : memref<?xf32>
      %old = memref.load %out[] : memref<f32>
      %new = arith.addf %old, %x : f32
      memref.store %new, %out[] : memref<f32>
    }
    gpu.return
  }

  // Other threads may look at a barrier, and may own a place that this one only might store to.
  // CHECK-LABEL: @shared(
  // CHECK-NOT: iter_args
  // CHECK: gpu.return
  gpu.func @shared(%out: memref<f32>, %n: index, %c: i1) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.for %k = %c0 to %n step %c1 {
      %old = memref.load %out[] : memref<f32>
      %new = arith.addf %old, %old : f32
      memref.store %new, %out[] : memref<f32>
      gpu.barrier
    }
    scf.for %k = %c0 to %n step %c1 {
      %old = memref.load %out[] : memref<f32>
      scf.if %c {
        %new = arith.addf %old, %old : f32
        memref.store %new, %out[] : memref<f32>
      }
    }
    gpu.return
  }
}
