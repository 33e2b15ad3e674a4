// A vector access is one instruction where its alignment is proved, declared or checked at launch.
// RUN: tuff-opt --assign-bindings %s | FileCheck %s --implicit-check-not='spirv.Load "{{Storage|Work}}' \
// RUN:   --implicit-check-not=spirv.Store
// RUN: tuff-opt --emit=spirv --all-kernels --validate --target=vulkan1.0 %s -o %t

!tile = memref<8x16xf16, #gpu.address_space<workgroup>>

gpu.module @kernels {
  // Whatever the element type, and in workgroup memory too.
  // CHECK: @workgroup : !spirv.ptr<!spirv.array<16 x vector<4xi32>>, Workgroup>
  // CHECK-LABEL: gpu.func @proved
  // CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xi32>
  // CHECK: spirv.Store "Workgroup" {{.*}} : vector<4xi32>
  // CHECK: spirv.Load "Workgroup" {{.*}} : vector<4xi32>
  // CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xi32>
  gpu.func @proved(%m: memref<8x8xf16> {tuff.alignment = 16 : i32}) workgroup(%tile: !tile) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c8 = arith.constant 8 : index
    %i = gpu.thread_id x
    %row = vector.load %m[%i, %c0] : memref<8x8xf16>, vector<8xf16>
    vector.store %row, %tile[%i, %c8] : !tile, vector<8xf16>
    gpu.barrier
    %first = vector.load %tile[%c0, %c8] : !tile, vector<8xf16>
    vector.store %first, %m[%i, %c0] : memref<8x8xf16>, vector<8xf16>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @declared
  // CHECK: spirv.Load "StorageBuffer" {{.*}} : vector<4xf32>
  // CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
  gpu.func @declared(%in: memref<?xf32>, %out: memref<?xvector<4xf32>>, %i: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %four = vector.load %in[%i] {alignment = 16} : memref<?xf32>, vector<4xf32>
    memref.store %four, %out[%i] : memref<?xvector<4xf32>>
    gpu.return
  }

  // The length of a row is known only at launch.
  // CHECK: spirv.SpecConstant @checked_fast spec_id(0) = false
  // CHECK-LABEL: gpu.func @checked
  // CHECK-SAME: tuff.fast_alignment = 16 : i32
  // CHECK: scf.if
  // CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
  // CHECK: else
  // CHECK-COUNT-4: spirv.Store "StorageBuffer" {{.*}} : f32
  gpu.func @checked(%out: memref<?x?xf32>, %four: vector<4xf32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c4 = arith.constant 4 : index
    %i = gpu.thread_id x
    vector.store %four, %out[%i, %c4] : memref<?x?xf32>, vector<4xf32>
    gpu.return
  }

  // No launch can vouch for a product of scalars, so the kernel tests the address.
  // CHECK-LABEL: gpu.func @tested
  // CHECK: %[[ALIGNED:.*]] = arith.cmpi eq
  // CHECK: scf.if %[[ALIGNED]]
  // CHECK: spirv.Store "StorageBuffer" {{.*}} : vector<4xf32>
  // CHECK: else
  // CHECK-COUNT-4: spirv.Store "StorageBuffer" {{.*}} : f32
  gpu.func @tested(%out: memref<?xf32>, %pitch: index, %four: vector<4xf32>) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %row = gpu.thread_id x
    %i = arith.muli %row, %pitch : index
    vector.store %four, %out[%i] : memref<?xf32>, vector<4xf32>
    gpu.return
  }

  // Half of the alignment gives two halves, and none gives scalars.
  // CHECK-LABEL: gpu.func @unaligned
  // CHECK-NOT: scf.if
  // CHECK-COUNT-2: spirv.Load "StorageBuffer" {{.*}} : vector<2xf32>
  // CHECK-COUNT-4: spirv.Store "StorageBuffer" {{.*}} : f32
  gpu.func @unaligned(%m: memref<64xf32> {tuff.alignment = 16 : i32}) kernel
      attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c6 = arith.constant 6 : index
    %i = gpu.thread_id x
    %j = arith.muli %i, %c6 : index
    %four = vector.load %m[%j] : memref<64xf32>, vector<4xf32>
    vector.store %four, %m[%i] : memref<64xf32>, vector<4xf32>
    gpu.return
  }
}
