// RUN: tuff-opt %s --gpu-kernel-outlining --split-input-file --verify-diagnostics | FileCheck %s

// Constants are sunk, after folding, and so is the size of a memref that is passed.
// CHECK: module attributes {gpu.container_module}
// CHECK-LABEL: func.func @scale
// CHECK-SAME: (%[[DATA:.*]]: memref<?xf32>, %[[FACTOR:.*]]: f32,
// CHECK: %[[DONE:.*]] = gpu.launch_func async [%{{.*}}] @scale_kernel::@scale_kernel
// CHECK-SAME: args(%[[DATA]] : memref<?xf32>, %[[FACTOR]] : f32)
// CHECK: gpu.launch_func @mine::@second
// CHECK-SAME: dynamic_shared_memory_size
// CHECK: gpu.wait [%[[DONE]]]
// CHECK: gpu.module @scale_kernel
// CHECK-NEXT: gpu.func @scale_kernel(%[[INNER:[^:]*]]: memref<?xf32>, %{{[^:]*}}: f32) kernel
// CHECK-DAG: arith.constant 12 : index
// CHECK-DAG: memref.dim %[[INNER]]
// CHECK-DAG: gpu.thread_id x
// CHECK-NOT: gpu.block_id
// CHECK: gpu.return
// CHECK: gpu.module @mine
// CHECK-NEXT: gpu.func @second() workgroup(%{{.*}} : memref<4xf32, 3>) private(%{{.*}} : memref<2xi32, 5>) kernel
// CHECK: cf.br ^[[END:.*]]
// CHECK: ^[[END]]:
// CHECK-NEXT: gpu.return
func.func @scale(%data: memref<?xf32>, %factor: f32, %bytes: i32) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %skip = arith.muli %c3, %c4 : index
  %size = memref.dim %data, %c0 : memref<?xf32>
  %start = gpu.wait async
  %done = gpu.launch async [%start] blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c3, %gz = %c3)
                                    threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c4, %sz = %c4) {
    %old = memref.load %data[%tx] : memref<?xf32>
    %new = arith.mulf %old, %factor : f32
    %at = arith.subi %size, %skip : index
    memref.store %new, %data[%at] : memref<?xf32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c3, %gz = %c3)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c4, %sz = %c4)
             dynamic_shared_memory_size %bytes module(@mine) function(@second)
             workgroup(%shared: memref<4xf32, 3>) private(%own: memref<2xi32, 5>) {
    cf.br ^end
  ^end:
    gpu.terminator
  }
  gpu.wait [%done]
  return
}

// -----

// Functions and constant globals are copied. A global that can change is passed.
// CHECK-LABEL: func.func @symbols
// CHECK: %[[COUNT:.*]] = memref.get_global @count
// CHECK: args(%[[COUNT]] : memref<i32>)
// CHECK: gpu.module @symbols_kernel
// CHECK-NOT: memref.global @count
// CHECK: func.func @outer
// CHECK: func.func @inner
// CHECK: memref.global constant @table
// CHECK-NOT: @unused
memref.global @count : memref<i32> = dense<0>
memref.global constant @table : memref<2xi32> = dense<[1, 2]>
func.func @unused() {
  return
}
func.func @inner(%i: index) -> i32 {
  %table = memref.get_global @table : memref<2xi32>
  %value = memref.load %table[%i] : memref<2xi32>
  return %value : i32
}
func.func @outer(%i: index) -> i32 {
  %value = call @inner(%i) : (index) -> i32
  return %value : i32
}
func.func @symbols(%n: index) {
  %wide = arith.constant 5000000000 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %value = func.call @outer(%wide) : (index) -> i32
    %count = memref.get_global @count : memref<i32>
    memref.store %value, %count[] : memref<i32>
    gpu.terminator
  }
  return
}

// -----

func.func @clusters(%n: index) {
  // expected-error @below {{has clusters of workgroups, which Vulkan lacks}}
  gpu.launch clusters(%cx, %cy, %cz) in (%dx = %n, %dy = %n, %dz = %n)
             blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    gpu.terminator
  }
  return
}

// -----

func.func @nested(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    // expected-error @below {{is inside another launch}}
    gpu.launch blocks(%b0, %b1, %b2) in (%g0 = %n, %g1 = %n, %g2 = %n)
               threads(%t0, %t1, %t2) in (%s0 = %n, %s1 = %n, %s2 = %n) {
      gpu.terminator
    }
    gpu.terminator
  }
  return
}
