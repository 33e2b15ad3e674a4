// RUN: tuff-opt --plan-memory --verify-each %s | FileCheck %s
// RUN: %if mlir-opt %{ tuff-opt --plan-memory %s | mlir-opt %}
// RUN: tuff-opt --plan-memory --analyze-launches %s | FileCheck %s --check-prefix=KERNEL

module attributes {gpu.container_module} {
  gpu.module @k {
    // KERNEL: @step(%arg0: memref<?xf32> {llvm.noalias, tuff.alignment = 16 : i32}, %arg1: memref<?xf32> {llvm.noalias, tuff.alignment = 16 : i32})
    gpu.func @step(%from: memref<?xf32>, %to: memref<?xf32>) kernel {
      gpu.return
    }
    // KERNEL: @fixed(%arg0: memref<100xf32> {llvm.noalias, tuff.alignment = 16 : i32}, %arg1: memref<100xf32> {llvm.noalias, tuff.alignment = 16 : i32})
    gpu.func @fixed(%from: memref<100xf32>, %to: memref<100xf32>) kernel {
      gpu.return
    }
  }

  // The third takes the place of the first, in a loop too. The result is no temporary.
  // CHECK-LABEL: @chain
  // CHECK: %[[ARENA:.*]] = memref.alloc() {tuff.arena, tuff.tensor} : memref<1024xi8>
  // CHECK: memref.view %[[ARENA]][%[[FIRST:.*]]][] {tuff.distinct}
  // CHECK: memref.view %[[ARENA]]
  // CHECK: memref.alloc() {tuff.tensor} : memref<100xf32>
  // CHECK: scf.for
  // CHECK: memref.view %[[ARENA]][%[[FIRST]]][]
  // CHECK-NOT: memref.dealloc
  // CHECK: memref.copy
  // CHECK-NEXT: }
  // CHECK-NEXT: memref.dealloc %[[ARENA]]
  // CHECK-NEXT: return
  func.func @chain(%x: memref<100xf32>, %n: index) -> memref<100xf32> attributes {tuff.distinct} {
    %1 = arith.constant 1 : index
    %a = memref.alloc() {tuff.tensor} : memref<100xf32>
    gpu.launch_func @k::@fixed blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%x : memref<100xf32>, %a : memref<100xf32>)
    %b = memref.alloc() {tuff.tensor} : memref<100xf32>
    gpu.launch_func @k::@fixed blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%a : memref<100xf32>, %b : memref<100xf32>)
    memref.dealloc %a : memref<100xf32>
    %r = memref.alloc() {tuff.tensor} : memref<100xf32>
    scf.for %i = %1 to %n step %1 {
      %c = memref.alloc() {tuff.tensor} : memref<100xf32>
      gpu.launch_func @k::@fixed blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%b : memref<100xf32>, %c : memref<100xf32>)
      memref.copy %c, %r : memref<100xf32> to memref<100xf32>
      memref.dealloc %c : memref<100xf32>
    }
    memref.dealloc %b : memref<100xf32>
    return %r : memref<100xf32>
  }

  // Both sizes are computed before the arena. The host reads the third buffer, so it stays apart.
  // CHECK-LABEL: @dynamic
  // CHECK: arith.addi %arg0, %arg0
  // CHECK: %[[LARGE:.*]] = arith.cmpi ugt
  // CHECK: %[[ARENA:.*]] = memref.alloc(%{{.*}}) {tuff.arena, tuff.tensor} : memref<?xi8>
  // CHECK-COUNT-2: memref.view %[[ARENA]]
  // CHECK: scf.if %[[LARGE]] {
  // CHECK-NEXT: memref.dealloc
  // CHECK: %[[READ:.*]] = memref.alloc(%arg0)
  // CHECK: memref.dealloc %[[ARENA]]
  // CHECK: memref.load %[[READ]]
  func.func @dynamic(%n: index) -> f32 {
    %1 = arith.constant 1 : index
    %a = memref.alloc(%n) {tuff.tensor} : memref<?xf32>
    %m = arith.addi %n, %n : index
    %b = memref.alloc(%m) {tuff.tensor} : memref<?xf32>
    gpu.launch_func @k::@step blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%a : memref<?xf32>, %b : memref<?xf32>)
    memref.dealloc %a : memref<?xf32>
    %c = memref.alloc(%n) {tuff.tensor} : memref<?xf32>
    gpu.launch_func @k::@step blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%b : memref<?xf32>, %c : memref<?xf32>)
    memref.dealloc %b : memref<?xf32>
    %v = memref.load %c[%1] : memref<?xf32>
    memref.dealloc %c : memref<?xf32>
    return %v : f32
  }

  // CHECK-LABEL: @too_large_for_one
  // CHECK-COUNT-2: memref.alloc() {tuff.arena, tuff.tensor} : memref<800000000xi8>
  func.func @too_large_for_one() {
    %1 = arith.constant 1 : index
    %a = memref.alloc() {tuff.tensor} : memref<200000000xf32>
    %b = memref.alloc() {tuff.tensor} : memref<200000000xf32>
    %from = memref.cast %a : memref<200000000xf32> to memref<?xf32>
    %to = memref.cast %b : memref<200000000xf32> to memref<?xf32>
    gpu.launch_func @k::@step blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%from : memref<?xf32>, %to : memref<?xf32>)
    memref.dealloc %a : memref<200000000xf32>
    memref.dealloc %b : memref<200000000xf32>
    return
  }
}
