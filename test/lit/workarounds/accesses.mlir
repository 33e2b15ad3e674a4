// DEFINE: %{asm} = tuff-opt %s --emit=spirv-asm --validate
// RUN: %{asm} --kernel=two_offsets | FileCheck %s
// RUN: %{asm} --kernel=two_offsets --target=default,-reordersLoadedOffsets | not grep Volatile
// RUN: %{asm} --kernel=one_offset | not grep Volatile

gpu.module @kernels {
  // CHECK: OpDecorate %{{[0-9]+}} Volatile
  // CHECK: OpStore {{.*}} Volatile
  // CHECK: OpLoad {{.*}} Volatile
  gpu.func @two_offsets(%data: memref<64xi32> {llvm.noalias}, %starts: memref<2xi32> {llvm.noalias}) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %first = affine.load %starts[0] : memref<2xi32>
    %second = affine.load %starts[1] : memref<2xi32>
    %a = arith.index_cast %first : i32 to index
    %b = arith.index_cast %second : i32 to index
    %i = arith.addi %a, %t : index
    %j = arith.addi %b, %t : index
    memref.store %second, %data[%i] : memref<64xi32>
    %x = memref.load %data[%j] : memref<64xi32>
    memref.store %x, %data[%t] : memref<64xi32>
    gpu.return
  }

  gpu.func @one_offset(%data: memref<64xi32> {llvm.noalias}, %places: memref<8xi32> {llvm.noalias}) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %t = gpu.thread_id x
    %place = memref.load %places[%t] : memref<8xi32>
    %i = arith.index_cast %place : i32 to index
    %x = memref.load %data[%i] : memref<64xi32>
    %y = arith.addi %x, %place : i32
    memref.store %y, %data[%i] : memref<64xi32>
    gpu.return
  }
}
