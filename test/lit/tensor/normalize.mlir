// RUN: tuff-opt %s --normalize-tensors --split-input-file --verify-diagnostics | FileCheck %s

// Scalars are captured, equal ops are merged and dead ones go. Static sizes need no check.
// CHECK-LABEL: @merged
// CHECK:      %[[FULL:.*]] = linalg.generic {{.*}}} outs({{.*}} attrs = {tuff.op = "fill"}
// CHECK-NEXT: ^bb0
// CHECK-NEXT:   linalg.yield %arg0
// CHECK-NEXT: }
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[FULL]], %[[FULL]] : {{.*}} {tuff.op = "addf"}
// CHECK-NOT:  linalg.generic
// CHECK:      return
func.func @merged(%x: f32) -> tensor<4xf32> {
  %empty = tensor.empty() : tensor<4xf32>
  %a = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %b = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  %dead = math.exp %a : tensor<4xf32>
  %sum = arith.addf %a, %b : tensor<4xf32>
  return %sum : tensor<4xf32>
}

// -----

// Sizes are asked only of arguments, and each pair is compared once.
// CHECK-LABEL: @sizes
// CHECK-DAG: %[[A:.*]] = tensor.dim %arg0
// CHECK-DAG: %[[B:.*]] = tensor.dim %arg1
// CHECK:     %[[SAME:.*]] = arith.cmpi eq, %[[B]], %[[A]]
// CHECK:     cf.assert %[[SAME]], "'addf' needs one size in dimension 0 of operand #0 and dimension 0 of operand #1"
// CHECK-NOT: {{cf.assert|tensor.dim}}
// CHECK:     return %{{.*}}, %[[A]]
func.func @sizes(%a: tensor<?xf32>, %b: tensor<?xf32>) -> (tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %sum = arith.addf %a, %b : tensor<?xf32>
  %product = arith.mulf %sum, %b : tensor<?xf32>
  %size = tensor.dim %product, %c0 : tensor<?xf32>
  return %product, %size : tensor<?xf32>, index
}

// The host does not read a position that lies in a tensor.
// CHECK-LABEL: @position
// CHECK-NOT: cf.assert
// CHECK:     return
func.func @position(%cache: tensor<8xf32>, %new: tensor<1xf32>, %at: tensor<i64>) -> tensor<8xf32> {
  %word = tensor.extract %at[] : tensor<i64>
  %i = arith.index_cast %word : i64 to index
  %r = tensor.insert_slice %new into %cache[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// -----

// Calls in a body and calls with tensors are inlined, and their private callees go. Recursion stays.
// CHECK-NOT: @square
// CHECK-NOT: @squares
func.func private @square(%x: f32) -> f32 {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

func.func private @squares(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.map { func.call {callee = @square} } ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>)
  return %r : tensor<4xf32>
}

// CHECK-LABEL: func.func @repeat
// CHECK: arith.mulf
// CHECK: call @repeat
func.func @repeat(%t: tensor<4xf32>, %again: i1) -> tensor<4xf32> {
  %false = arith.constant false
  %s = call @squares(%t) : (tensor<4xf32>) -> tensor<4xf32>
  %r = scf.if %again -> tensor<4xf32> {
    %next = func.call @repeat(%s, %false) : (tensor<4xf32>, i1) -> tensor<4xf32>
    scf.yield %next : tensor<4xf32>
  } else {
    scf.yield %s : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// CHECK-LABEL: @memrefs
// CHECK: %[[A:.*]] = bufferization.to_tensor %arg0 restrict
// CHECK: %[[B:.*]] = bufferization.to_tensor %arg1 restrict
// CHECK: %[[R:.*]] = linalg.generic {{.*}} ins(%[[A]] : {{.*}} outs(%[[B]] :
// CHECK: bufferization.materialize_in_destination %[[R]] in writable %arg1
// CHECK: gpu.launch
// CHECK:   scf.for
// CHECK:     memref.store
func.func @memrefs(%a: memref<4xf32>, %b: memref<4xf32>, %n: index) {
  linalg.exp ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
  gpu.launch blocks(%x, %y, %z) in (%gx = %n, %gy = %n, %gz = %n) threads(%i, %j, %k) in (%sx = %n, %sy = %n, %sz = %n) {
    linalg.copy ins(%a : memref<4xf32>) outs(%b : memref<4xf32>)
    gpu.terminator
  }
  return
}

// -----

func.func @unranked(%t: tensor<*xf32>) -> tensor<*xf32> {
  // expected-error @below {{'math.exp' op needs tensors whose rank is known}}
  %r = math.exp %t : tensor<*xf32>
  return %r : tensor<*xf32>
}

// -----

gpu.module @kernels {
  gpu.func @k() kernel {
    // expected-error @below {{'tensor.empty' op is for host code}}
    %t = tensor.empty() : tensor<4xf32>
    gpu.return
  }
}
