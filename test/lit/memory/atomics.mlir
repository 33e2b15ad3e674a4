// An atomic is one instruction where the target has it, and otherwise compares and swaps.
// RUN: tuff-opt --assign-bindings %s | FileCheck %s --check-prefixes=CHECK,LOOP
// RUN: tuff-opt --assign-bindings --target=default,+shaderBufferFloat32AtomicAdd %s \
// RUN:   | FileCheck %s --check-prefixes=CHECK,NATIVE
// RUN: tuff-opt --emit=spirv --all-kernels --validate --target=default,+shaderBufferFloat32AtomicAdd %s -o %t

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @sums
  // CHECK: spirv.AtomicSMax <Device> <None> {{.*}}i64
  // LOOP: scf.while
  // LOOP: spirv.AtomicCompareExchange
  // NATIVE-NOT: scf.while
  // NATIVE: spirv.EXT.AtomicFAdd
  // CHECK: spirv.AtomicExchange {{.*}}i32
  gpu.func @sums(%longs: memref<i64>, %floats: memref<f32>, %n: i64, %x: f32) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %0 = memref.atomic_rmw maxs %n, %longs[] : (i64, memref<i64>) -> i64
    %1 = memref.atomic_rmw addf %x, %floats[] : (f32, memref<f32>) -> f32
    %2 = memref.atomic_rmw assign %x, %floats[] : (f32, memref<f32>) -> f32
    gpu.return
  }

  // Here a thread can see another's plain store by way of the atomic, which must order them.
  // CHECK: @arg0_{{[0-9]+}} bind(0, 0) {{.*}}coherent
  // CHECK-LABEL: gpu.func @publishes
  // CHECK: spirv.AtomicIAdd <Device> <AcquireRelease|UniformMemory>
  gpu.func @publishes(%parts: memref<9xi32>, %done: memref<i32>, %x: i32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.block_id x
    memref.store %x, %parts[%i] : memref<9xi32>
    %before = memref.atomic_rmw addi %x, %done[] : (i32, memref<i32>) -> i32
    %j = arith.index_cast %before : i32 to index
    %y = memref.load %parts[%j] : memref<9xi32>
    memref.store %y, %parts[%i] : memref<9xi32>
    gpu.return
  }
}
