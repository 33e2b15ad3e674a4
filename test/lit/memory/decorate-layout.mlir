// RUN: tuff-opt --decorate-layout %s | FileCheck %s
// RUN: tuff-opt --decorate-layout --target=vulkan1.0 %s | FileCheck %s --check-prefix=OLD
// RUN: %if mlir-opt %{ tuff-opt --decorate-layout %s | mlir-opt %}
// RUN: %if mlir-opt %{ tuff-opt --decorate-layout --target=vulkan1.0 %s | mlir-opt %}
//
// The validator rejects a layout outside a buffer, a repeated decoration and a wrong interface.
// RUN: tuff-opt --emit=spirv-asm --validate --target=vulkan1.0 %s \
// RUN:   | FileCheck %s --check-prefixes=SPIRV,SPIRV10 --implicit-check-not=OpDecorate{{.*}}Block
// RUN: tuff-opt --emit=spirv-asm --validate --target=vulkan1.1 %s \
// RUN:   | FileCheck %s --check-prefixes=SPIRV,SPIRV13 --implicit-check-not=OpDecorate{{.*}}Block
// RUN: tuff-opt --emit=spirv-asm --validate --target=vulkan1.3 %s \
// RUN:   | FileCheck %s --check-prefixes=SPIRV,SPIRV16 --implicit-check-not=OpDecorate{{.*}}Block

// SPIRV10: OpEntryPoint GLCompute %{{[^ ]*}} "step" %{{[^ ]*$}}
// SPIRV13: OpEntryPoint GLCompute %{{[^ ]*}} "step" %{{[^ ]*$}}
// SPIRV16: OpEntryPoint GLCompute %{{[^ ]*}} "step"{{( %[^ ]*){5}$}}
// SPIRV10-DAG: OpDecorate %{{.*}} BufferBlock
// SPIRV13-DAG: OpDecorate %{{.*}} Block
// SPIRV16-DAG: OpDecorate %{{.*}} Block
// SPIRV-DAG: OpDecorate %{{.*}} Block
// SPIRV-DAG: OpDecorate %{{.*}} ArrayStride 32

!particle = !spirv.struct<(vector<3xf32>, f32, !spirv.array<2 x f32>)>
!cloud = !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<!particle>)>, StorageBuffer>
!settings = !spirv.ptr<!spirv.struct<(f32, !particle)>, Uniform>
!given = !spirv.ptr<!spirv.struct<(f32 [8], !spirv.rtarray<f32, stride=12> [64])>, StorageBuffer>
!decorated = !spirv.struct<(vector<3xf32> [0], f32 [12], !spirv.array<2 x f32, stride=4> [16]), Block>

gpu.module @kernels {
  // One struct is in a storage buffer, a uniform buffer, workgroup memory and private memory.
  // CHECK-DAG: @tile : !spirv.ptr<!spirv.array<4 x !spirv.struct<(vector<3xf32>, f32, !spirv.array<2 x f32>)>>, Workgroup>
  // CHECK-DAG: @own : !spirv.ptr<!spirv.struct<(vector<3xf32>, f32, !spirv.array<2 x f32>)>, Private>
  // CHECK-DAG: @arg0 {{.*}}: !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<!spirv.struct<(vector<3xf32> [0], f32 [12], !spirv.array<2 x f32, stride=4> [16])>, stride=32> [16]), Block>, StorageBuffer>
  // CHECK-DAG: @arg1 bind(0, 1) : !spirv.ptr<!spirv.struct<(f32 [0], !spirv.struct<(vector<3xf32> [0], f32 [12], !spirv.array<2 x f32, stride=16> [16])> [16]), Block>, Uniform>
  // OLD: @arg0 {{.*}} [16]), BufferBlock>, Uniform>
  // OLD: @arg1 {{.*}} [16]), Block>, Uniform>
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<4 x !particle>, Workgroup>
  spirv.GlobalVariable @own : !spirv.ptr<!decorated, Private>

  // What is given stays, and a struct with a runtime array is a block though nothing uses it.
  // CHECK-DAG: @arg2 {{.*}}: !spirv.ptr<!spirv.struct<(f32 [8], !spirv.rtarray<f32, stride=12> [64]), Block>, StorageBuffer>

  // An array of descriptors has no stride, and each of its elements is a block.
  // CHECK-DAG: @arg3 {{.*}}: !spirv.ptr<!spirv.array<2 x !spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>>, StorageBuffer>
  gpu.func @step(%cloud: !cloud, %settings: !settings, %given: !given,
                 %table: memref<2xmemref<4xf32>>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %tx = gpu.thread_id x
    %i = arith.index_cast %tx : index to i32
    %tile = spirv.mlir.addressof @tile : !spirv.ptr<!spirv.array<4 x !particle>, Workgroup>
    %own = spirv.mlir.addressof @own : !spirv.ptr<!decorated, Private>
    %local = spirv.Variable : !spirv.ptr<!particle, Function>
    %in_settings = spirv.AccessChain %settings[%one] : !settings, i32 -> !spirv.ptr<!particle, Uniform>
    %in_cloud = spirv.AccessChain %cloud[%one, %i] : !cloud, i32, i32 -> !spirv.ptr<!particle, StorageBuffer>
    %in_tile = spirv.AccessChain %tile[%i]
        : !spirv.ptr<!spirv.array<4 x !particle>, Workgroup>, i32 -> !spirv.ptr<!particle, Workgroup>
    %mass = spirv.AccessChain %own[%one] : !spirv.ptr<!decorated, Private>, i32 -> !spirv.ptr<f32, Private>

    // A whole struct is rebuilt as it goes from one layout to another.
    // CHECK: spirv.Load "Uniform" {{.*}}stride=16
    // CHECK: %[[PLAIN:.*]] = spirv.CompositeConstruct {{.*}} -> !spirv.struct<(vector<3xf32>, f32, !spirv.array<2 x f32>)>
    // CHECK: spirv.Store "Function" %{{.*}}, %[[PLAIN]]
    %first = spirv.Load "Uniform" %in_settings : !particle
    spirv.Store "Function" %local, %first : !particle
    %second = spirv.Load "Function" %local : !particle
    spirv.Store "Workgroup" %in_tile, %second : !particle
    %number = spirv.CompositeExtract %first[1 : i32] : !particle
    spirv.Store "Private" %mass, %number : f32
    gpu.barrier
    %third = spirv.Load "Workgroup" %in_tile : !particle
    // CHECK: spirv.Store "StorageBuffer" {{.*}}stride=4
    spirv.Store "StorageBuffer" %in_cloud, %third : !particle
    gpu.return
  }
}
