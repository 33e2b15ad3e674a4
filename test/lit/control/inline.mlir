// RUN: tuff-opt %s --inline --split-input-file --verify-diagnostics | FileCheck %s

gpu.module @kernels {
  func.func @twice(%x: i32) -> i32 {
    %y = arith.addi %x, %x : i32
    return %y : i32
  }
  func.func @square(%x: i32) -> i32 {
    %y = arith.muli %x, %x : i32
    return %y : i32
  }
  func.func @apply_if(%c: i1, %f: (i32) -> i32, %x: i32) -> i32 {
    cf.cond_br %c, ^apply, ^skip
  ^apply:
    %y = func.call_indirect %f(%x) : (i32) -> i32
    return %y : i32
  ^skip:
    return %x : i32
  }

  // The same function twice in a row is not recursion.
  // CHECK-LABEL: gpu.func @kernel(
  // CHECK-NOT: func.constant
  // CHECK: %[[ONCE:.*]] = arith.addi %arg2, %arg2
  // CHECK: %[[AGAIN:.*]] = arith.addi %[[ONCE]], %[[ONCE]]
  // CHECK: scf.if %arg0
  // CHECK:   scf.if %arg1
  // CHECK:     arith.addi %[[AGAIN]], %[[AGAIN]]
  // CHECK:   else
  // CHECK:     arith.muli %[[AGAIN]], %[[AGAIN]]
  // CHECK-NOT: call
  // CHECK: gpu.return
  gpu.func @kernel(%c: i1, %d: i1, %x: i32, %out: memref<i32>) kernel {
    %once = func.call @twice(%x) : (i32) -> i32
    %again = func.call @twice(%once) : (i32) -> i32
    %f = func.constant @twice : (i32) -> i32
    %g = func.constant @square : (i32) -> i32
    %chosen = arith.select %d, %f, %g : (i32) -> i32
    %y = func.call @apply_if(%c, %chosen, %again) : (i1, (i32) -> i32, i32) -> i32
    memref.store %y, %out[] : memref<i32>
    gpu.return
  }
}

// -----
gpu.module @kernels {
  func.func @ping() {
    func.call @pong() : () -> ()
    return
  }
  func.func @pong() {
    // expected-error @below {{makes @ping recursive}}
    func.call @ping() : () -> ()
    return
  }
  gpu.func @kernel() kernel {
    func.call @ping() : () -> ()
    gpu.return
  }
}

// -----
gpu.module @kernels {
  func.func private @elsewhere()
  gpu.func @kernel() kernel {
    // expected-error @below {{calls @elsewhere, which has no body}}
    func.call @elsewhere() : () -> ()
    gpu.return
  }
}
