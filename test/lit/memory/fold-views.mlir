// RUN: tuff-opt --fold-memref-views --canonicalize %s | FileCheck %s
// RUN: tuff-opt --expand-strided-metadata --canonicalize %s | FileCheck %s --check-prefix=HOST
// RUN: %if mlir-opt %{ tuff-opt --fold-memref-views --expand-strided-metadata %s | mlir-opt %}

gpu.module @kernels {
  // CHECK-LABEL: @constant_views
  // CHECK-DAG: %[[AT:.*]] = arith.constant 22 : index
  // CHECK: %[[FLAT:.*]] = memref.reinterpret_cast %arg0 to offset: [0], sizes: [24], strides: [1]
  // CHECK-NEXT: memref.store %arg1, %[[FLAT]][%[[AT]]] : memref<24xf32>
  gpu.func @constant_views(%m: memref<4x6xf32>, %x: f32) kernel {
    %c1 = arith.constant 1 : index
    %part = memref.subview %m[1, 2] [2, 2] [2, 2]
        : memref<4x6xf32> to memref<2x2xf32, strided<[12, 2], offset: 8>>
    %turned = memref.transpose %part (i, j) -> (j, i)
        : memref<2x2xf32, strided<[12, 2], offset: 8>> to memref<2x2xf32, strided<[2, 12], offset: 8>>
    memref.store %x, %turned[%c1, %c1] : memref<2x2xf32, strided<[2, 12], offset: 8>>
    gpu.return
  }

  // A layout may be spelt as a map.
  // CHECK-LABEL: @affine_layout
  // CHECK-DAG: %[[AT:.*]] = arith.constant 14 : index
  // CHECK: memref.store %arg1, %{{.*}}[%[[AT]]]
  gpu.func @affine_layout(%m: memref<2x2xf32, affine_map<(i, j) -> (i * 8 + j + 5)>>, %x: f32) kernel {
    %c1 = arith.constant 1 : index
    memref.store %x, %m[%c1, %c1] : memref<2x2xf32, affine_map<(i, j) -> (i * 8 + j + 5)>>
    gpu.return
  }

  // A loop that keeps to one buffer carries only the offset, and needs no branch.
  // CHECK-LABEL: @walking_view
  // CHECK: scf.for {{.*}} iter_args(%[[OFFSET:[a-z0-9]*]] = %c0) -> (index)
  // CHECK-NEXT: memref.store %arg1, %arg0[%[[OFFSET]]]
  gpu.func @walking_view(%m: memref<64xf32>, %x: f32, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %first = memref.cast %m : memref<64xf32> to memref<?xf32, strided<[1], offset: ?>>
    %last = scf.for %i = %c0 to %n step %c1 iter_args(%rest = %first)
        -> memref<?xf32, strided<[1], offset: ?>> {
      memref.store %x, %rest[%c0] : memref<?xf32, strided<[1], offset: ?>>
      %next = memref.subview %rest[3] [%n] [1]
          : memref<?xf32, strided<[1], offset: ?>> to memref<?xf32, strided<[1], offset: ?>>
      scf.yield %next : memref<?xf32, strided<[1], offset: ?>>
    }
    gpu.return
  }

  // Only the buffers that can reach an access get a branch.
  // CHECK-LABEL: @chosen_buffer
  // CHECK: scf.if
  // CHECK-NEXT: memref.store %arg3, %arg{{[01]}}[
  // CHECK-NEXT: else
  // CHECK-NEXT: memref.store %arg3, %arg{{[01]}}[
  // CHECK-NOT: memref.store
  gpu.func @chosen_buffer(%a: memref<4xf32>, %b: memref<4xf32>, %c: memref<4xf32>, %x: f32,
                          %first: i1) kernel {
    %i = gpu.thread_id x
    %ab = arith.select %first, %a, %b : memref<4xf32>
    %abc = arith.select %first, %ab, %c : memref<4xf32>
    memref.store %x, %ab[%i] : memref<4xf32>
    gpu.return
  }

  // An allocation takes the most that its size can be, once, at the entry.
  // CHECK-LABEL: @bounded_allocation
  // CHECK: memref.alloca() : memref<21xf32>
  // CHECK: scf.for
  // CHECK-NOT: memref.copy
  gpu.func @bounded_allocation(%m: memref<?x3xf32>, %n: index) kernel {
    %c8 = arith.constant 8 : index
    %rows = arith.remui %n, %c8 : index
    %own = memref.alloc(%rows) : memref<?x3xf32>
    memref.copy %m, %own : memref<?x3xf32> to memref<?x3xf32>
    memref.copy %own, %m : memref<?x3xf32> to memref<?x3xf32>
    memref.dealloc %own : memref<?x3xf32>
    gpu.return
  }

  // CHECK: @promises(%arg0: memref<?xf32> {llvm.noalias, tuff.alignment = 16 : i32}, %arg1: memref<?xf32> {llvm.noalias})
  gpu.func @promises(%a: memref<?xf32>, %b: memref<?xf32>) kernel {
    %aligned = memref.assume_alignment %a, 64 : memref<?xf32>
    %apart:2 = memref.distinct_objects %a, %b : memref<?xf32>, memref<?xf32>
    gpu.return
  }
}

// HOST-LABEL: @row
// HOST: %[[METADATA:.*]]:6 = memref.extract_strided_metadata %arg0
// HOST: %[[OFFSET:.*]] = arith.muli %arg1, %[[METADATA]]#4
// HOST: memref.reinterpret_cast %arg0 to offset: [%[[OFFSET]]], sizes: [2], strides: [1]
func.func @row(%m: memref<4x?xf32>, %i: index) -> memref<2xf32, strided<[1], offset: ?>> {
  %row = memref.subview %m[%i, 0] [1, 2] [1, 1]
      : memref<4x?xf32> to memref<2xf32, strided<[1], offset: ?>>
  return %row : memref<2xf32, strided<[1], offset: ?>>
}
