// REQUIRES: cooperative-matrix
// DEFINE: %{units} = vulkan1.3,+cooperativeMatrix,+shaderFloat16,subgroupSize=32,matrix=16x8x16:f16:f16:f32:f32,matrix=8x8x8:f16:f16:f32:f32
// RUN: tuff-opt %s --target=%{units} --lower-matrices=explain --verify-diagnostics | FileCheck %s
// RUN: tuff-opt %s --target=%{units} --emit=spirv-asm --validate --kernel=blocks | FileCheck %s --check-prefix=UNITS
// RUN: tuff-opt %s --target=vulkan1.0 --emit=spirv-asm --validate --kernel=blocks | FileCheck %s --check-prefix=LOOPS
// UNITS: OpCapability CooperativeMatrixKHR
// UNITS: OpMemoryModel Logical Vulkan
// UNITS-COUNT-2: OpCooperativeMatrixMulAddKHR
// LOOPS-NOT: Cooperative
// LOOPS: OpLoopMerge

!a = !gpu.mma_matrix<16x16xf16, "AOp">
!b = !gpu.mma_matrix<16x16xf16, "BOp">
!c = !gpu.mma_matrix<16x16xf32, "COp">

gpu.module @kernels {
  // The larger shape is taken, so A is one block, and B and C are two each.
  // CHECK-LABEL: gpu.func @blocks
  // CHECK-SAME: tuff.full_subgroups
  // CHECK: scf.for {{.*}} -> (!spirv.coopmatrix<16x8xf32, Subgroup, MatrixAcc>, !spirv.coopmatrix<16x8xf32, Subgroup, MatrixAcc>)
  // CHECK: gpu.subgroup_mma_load_matrix {{.*}} -> !gpu.mma_matrix<16x16xf16, "AOp">
  // CHECK-COUNT-2: gpu.subgroup_mma_load_matrix {{.*}} -> !gpu.mma_matrix<16x8xf16, "BOp">
  // CHECK-COUNT-2: spirv.KHR.CooperativeMatrixMulAdd
  // CHECK-COUNT-2: gpu.subgroup_mma_store_matrix
  gpu.func @blocks(%in: memref<64x64xf16>, %out: memref<16x16xf32>) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %zeros = gpu.subgroup_mma_constant_matrix %zero : !c
    %total = scf.for %k = %c0 to %c64 step %c16 iter_args(%sum = %zeros) -> !c {
      %a = gpu.subgroup_mma_load_matrix %in[%c0, %k] {leadDimension = 64 : index} : memref<64x64xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %in[%k, %c16] {leadDimension = 64 : index} : memref<64x64xf16> -> !b
      %next = gpu.subgroup_mma_compute %a, %b, %sum : !a, !b -> !c
      scf.yield %next : !c
    }
    gpu.subgroup_mma_store_matrix %total, %out[%c0, %c0] {leadDimension = 16 : index} : !c, memref<16x16xf32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @unaligned
  // CHECK-NOT: matrix
  // CHECK: gpu.return
  gpu.func @unaligned(%data: memref<64x64xf32>, %column: index) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c0 = arith.constant 0 : index
    %view = memref.subview %data[0, %column] [16, 16] [1, 1] : memref<64x64xf32> to memref<16x16xf32, strided<[64, 1], offset: ?>>
    // expected-remark @below {{without matrix units: this address or leading dimension may be unaligned}}
    %c = gpu.subgroup_mma_load_matrix %view[%c0, %c0] {leadDimension = 64 : index} : memref<16x16xf32, strided<[64, 1], offset: ?>> -> !c
    gpu.subgroup_mma_store_matrix %c, %data[%column, %c0] {leadDimension = 64 : index} : !c, memref<64x64xf32>
    gpu.return
  }

  // expected-remark @below {{the workgroup's x size is not a constant multiple of the subgroup's}}
  gpu.func @partial(%x: f32) kernel attributes {known_block_size = array<i32: 16, 2, 1>} {
    %c = gpu.subgroup_mma_constant_matrix %x : !c
    gpu.return
  }

  // expected-remark @below {{no shape of the target's suits all the kernel's matrices}}
  gpu.func @odd(%x: f32) kernel attributes {known_block_size = array<i32: 32, 1, 1>} {
    %c = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<12x8xf32, "COp">
    gpu.return
  }
}
