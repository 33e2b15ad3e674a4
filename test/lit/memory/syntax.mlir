// Every memref op round-trips, and upstream finds the same module in what tuff prints.
// REQUIRES: mlir-opt
// RUN: tuff-opt %s | tuff-opt | FileCheck %s
// RUN: mlir-opt %s > %t.upstream
// RUN: tuff-opt %s | mlir-opt | diff - %t.upstream
// RUN: tuff-opt --mlir-print-op-generic %s | mlir-opt | diff - %t.upstream
// RUN: mlir-opt --mlir-print-op-generic %s | tuff-opt | FileCheck %s

// CHECK: memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64 : i64}
// CHECK: memref.global @blank : memref<2xi32> = uninitialized
// CHECK: memref.global @external : memref<2xi32>{{$}}
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 64}
memref.global @blank : memref<2xi32> = uninitialized
memref.global @external : memref<2xi32>

// CHECK-LABEL: @allocations
func.func @allocations(%n: index, %bytes: memref<?xi8>) {
  // CHECK: memref.alloc(%arg0)[%arg0] {alignment = 8 : i64} : memref<?xf32, strided<[1], offset: ?>>
  %0 = memref.alloc(%n)[%n] {alignment = 8} : memref<?xf32, strided<[1], offset: ?>>
  // CHECK: memref.realloc %arg1(%arg0) : memref<?xi8> to memref<?xi8>
  %1 = memref.realloc %bytes(%n) : memref<?xi8> to memref<?xi8>
  // CHECK: memref.alloca_scope -> (index) {
  %2 = memref.alloca_scope -> index {
    %own = memref.alloca() : memref<f32>
    memref.alloca_scope.return %n : index
  }
  memref.alloca_scope {
  }
  %3 = memref.get_global @table : memref<2xi32>
  memref.dealloc %1 : memref<?xi8>
  return
}

// CHECK-LABEL: @accesses
func.func @accesses(%m: memref<4x?xf32>, %i: index, %x: f32) {
  // CHECK: memref.load %arg0[%arg1, %arg1] {alignment = 4 : i64, nontemporal = true}
  %0 = memref.load %m[%i, %i] {nontemporal = true, alignment = 4} : memref<4x?xf32>
  memref.store %0, %m[%i, %i] : memref<4x?xf32>
  // CHECK: memref.atomic_rmw minnumf %arg2, %arg0[%arg1, %arg1] : (f32, memref<4x?xf32>) -> f32
  %1 = memref.atomic_rmw minnumf %x, %m[%i, %i] : (f32, memref<4x?xf32>) -> f32
  %2 = memref.generic_atomic_rmw %m[%i, %i] : memref<4x?xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  // CHECK: memref.prefetch %arg0[%arg1, %arg1], write, locality<3>, instr : memref<4x?xf32>
  memref.prefetch %m[%i, %i], write, locality<3>, instr : memref<4x?xf32>
  memref.copy %m, %m : memref<4x?xf32> to memref<4x?xf32>
  return
}

// CHECK-LABEL: @views
func.func @views(%m: memref<4x?xf32>, %i: index, %bytes: memref<?xi8>, %shape: memref<2xi32>) {
  // CHECK: memref.subview %arg0[0, %arg1] [1, 2] [1, 1] : memref<4x?xf32> to memref<2xf32, strided<[1], offset: ?>>
  %0 = memref.subview %m[0, %i] [1, 2] [1, 1] : memref<4x?xf32> to memref<2xf32, strided<[1], offset: ?>>
  // CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1]
  %1 = memref.reinterpret_cast %m to offset: [0], sizes: [%i], strides: [1] : memref<4x?xf32> to memref<?xf32>
  // CHECK: memref.transpose %arg0 (d0, d1) -> (d1, d0) {note} :
  %2 = memref.transpose %m (i, j) -> (j, i) {note} : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %3 = memref.expand_shape %m [[0], [1, 2]] output_shape [4, %i, 2] : memref<4x?xf32> into memref<4x?x2xf32>
  %4 = memref.collapse_shape %m [[0, 1]] : memref<4x?xf32> into memref<?xf32>
  %5 = memref.reshape %m(%shape) : (memref<4x?xf32>, memref<2xi32>) -> memref<?x?xf32>
  %6 = memref.view %bytes[%i][%i] : memref<?xi8> to memref<?xf32>
  %7 = memref.cast %m : memref<4x?xf32> to memref<*xf32>
  %8 = memref.memory_space_cast %m : memref<4x?xf32> to memref<4x?xf32, 1>
  %9 = memref.assume_alignment %m, 16 : memref<4x?xf32>
  %10:2 = memref.distinct_objects %m, %bytes : memref<4x?xf32>, memref<?xi8>
  %11:6 = memref.extract_strided_metadata %m : memref<4x?xf32> -> memref<f32>, index, index, index, index, index
  %12 = memref.extract_aligned_pointer_as_index %m : memref<4x?xf32> -> index
  %13 = memref.rank %7 : memref<*xf32>
  %14 = memref.dim {note} %m, %i : memref<4x?xf32>
  return
}
