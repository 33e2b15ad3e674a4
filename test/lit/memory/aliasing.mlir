// NonWritable on what is only read, and Aliased on what may overlap.
// RUN: tuff-opt --assign-bindings %s | FileCheck %s
// RUN: tuff-opt --emit=spirv-asm --validate --kernel=one_store %s | FileCheck %s --check-prefix=SPIRV

gpu.module @kernels {
  // CHECK: @arg0 bind(0, 0) {non_writable} :
  // CHECK: @arg1 bind(0, 1) :
  gpu.func @declared(%in: memref<8xf32> {llvm.noalias}, %out: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.copy %in, %out : memref<8xf32> to memref<8xf32>
    gpu.return
  }

  // A store here may change what a later load sees, so the input is not only read.
  // CHECK: @arg0_{{[0-9]+}} bind(0, 0) {aliased} :
  // CHECK: @arg1_{{[0-9]+}} bind(0, 1) {aliased} :
  gpu.func @overlapping(%in: memref<8xf32>, %out: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.copy %in, %out : memref<8xf32> to memref<8xf32>
    gpu.return
  }

  // CHECK: @arg0_{{[0-9]+}} bind(0, 0) {aliased, non_writable} :
  // CHECK: @arg1_{{[0-9]+}} bind(0, 1) {aliased} :
  // SPIRV-DAG: OpDecorate %[[IN:.*]] Binding 0
  // SPIRV-DAG: OpDecorate %[[OUT:.*]] Binding 1
  // SPIRV-DAG: OpDecorate %[[IN]] NonWritable
  // SPIRV-DAG: OpDecorate %[[IN]] Aliased
  // SPIRV-DAG: OpDecorate %[[OUT]] Aliased
  gpu.func @one_store(%in: memref<8xf32>, %out: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %in[%i] : memref<8xf32>
    memref.store %x, %out[%i] : memref<8xf32>
    gpu.return
  }

  // CHECK: @arg0_{{[0-9]+}} bind(0, 0) {non_writable} :
  // CHECK: @arg1_{{[0-9]+}} bind(0, 1) {non_writable} :
  gpu.func @only_reads(%a: memref<i1>, %b: memref<i1>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %a[] : memref<i1>
    %y = memref.load %b[] : memref<i1>
    %both = arith.andi %x, %y : i1
    cf.assert %both, "one is false"
    gpu.return
  }

  // CHECK: @arg0_{{[0-9]+}} bind(0, 0) {coherent} :
  gpu.func @across_barrier(%data: memref<8xf32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %x = memref.load %data[%c0] : memref<8xf32>
    gpu.barrier
    memref.store %x, %data[%i] : memref<8xf32>
    gpu.return
  }
}
