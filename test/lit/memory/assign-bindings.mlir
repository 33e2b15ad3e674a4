// RUN: tuff-opt --assign-bindings --target=vulkan1.1,maxPushConstantsSize=32 %s | FileCheck %s
// RUN: %if mlir-opt %{ tuff-opt --assign-bindings --target=vulkan1.1 %s | mlir-opt %}

gpu.module @kernels {
  // Memrefs bind in order unless they say otherwise, and an unused one keeps its number.
  // CHECK: spirv.SpecConstant @arg0_distance spec_id(1) = 0 : i32
  // CHECK-DAG: @constants : !spirv.ptr<!spirv.struct<(!spirv.array<5 x i32>)>, PushConstant>
  // CHECK-DAG: @arg0 bind(0, 0) {{.*}} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>)>, StorageBuffer>
  // CHECK-DAG: @arg2 bind(0, 1)
  // CHECK-DAG: @arg3 bind(1, 7)
  // CHECK-DAG: @arg4 bind(0, 3)
  // CHECK: gpu.func @order
  // CHECK-SAME: %arg0: memref<?x?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 0)>, tuff.first_word = 0 : i32, tuff.global = @arg0, tuff.reads,
  // CHECK-SAME: %arg1: vector<2xf32> {tuff.first_word = 3 : i32}
  // CHECK-SAME: %arg2: memref<?xf32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>, tuff.global = @arg2}
  // CHECK-SAME: kernel attributes
  // CHECK-NOT: {{memref|%arg}}
  // CHECK: gpu.return
  gpu.func @order(%a: memref<?x?xf32>, %pair: vector<2xf32>, %unused: memref<?xf32>,
                  %placed: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(1, 7)>},
                  %last: memref<f32>) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %a[%i, %i] : memref<?x?xf32>
    %y = vector.extract %pair[1] : f32 from vector<2xf32>
    memref.store %x, %placed[] : memref<f32>
    memref.store %y, %last[] : memref<f32>
    gpu.return
  }

  // Constants past the limit take the next binding, and messages the one after.
  // CHECK-DAG: @constants_{{[0-9]+}} bind(0, 1) {non_writable} : {{.*}}array<9 x i32>{{.*}}StorageBuffer>
  // CHECK-DAG: @messages bind(0, 2)
  // CHECK: gpu.func @spills
  // CHECK-SAME: tuff.constants_binding = 1 : i32
  // CHECK-SAME: tuff.messages = {{\[}}["%d\0A", i32], ["too small", "{{.*}}assign-bindings.mlir", [[#@LINE+10]] : i32, 5 : i32]]
  // CHECK: spirv.AtomicIAdd
  // CHECK: spirv.AtomicCompareExchange
  // CHECK: gpu.return
  gpu.func @spills(%many: vector<9xi32>, %out: memref<i32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = vector.extract %many[8] : i32 from vector<9xi32>
    %y = vector.extract %many[0] : i32 from vector<9xi32>
    %holds = arith.cmpi sgt, %x, %y : i32
    gpu.printf "%d\n", %x : i32
    cf.assert %holds, "too small"
    gpu.return
  }

  // A grid may be dispatched in pieces, so the ids that are used get words...
  // CHECK: gpu.func @any_grid{{.*}}tuff.grid_words = array<i32: -1, 0, -1, 1, -1, -1>
  // CHECK: %[[ID:.*]] = gpu.block_id y
  // CHECK: arith.addi %[[ID]]
  // CHECK-NOT: gpu.grid_dim
  // CHECK: gpu.return
  gpu.func @any_grid(%out: memref<9xindex>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %y = gpu.block_id y
    %width = gpu.grid_dim x
    memref.store %width, %out[%y] : memref<9xindex>
    gpu.return
  }

  // ...unless it is known to fit.
  // CHECK-NOT: spirv.GlobalVariable @constants
  // CHECK: gpu.func @small_grid
  // CHECK-NOT: tuff.grid_words
  // CHECK: gpu.return
  gpu.func @small_grid(%out: memref<9xindex>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>, known_grid_size = array<i32: 9, 1, 1>} {
    %x = gpu.block_id x
    memref.store %x, %out[%x] : memref<9xindex>
    gpu.return
  }

  // Without 8-bit storage, a byte that others may be storing beside takes two atomics.
  // CHECK-DAG: @arg0_{{[0-9]+}} bind(0, 0) : {{.*}}rtarray<i32>
  // CHECK-DAG: @workgroup : !spirv.ptr<!spirv.array<2 x i32>, Workgroup>
  // CHECK: gpu.func @bytes{{.*}}tuff.workgroup_bytes = 8 : i32
  // CHECK: spirv.AtomicAnd <Workgroup>
  // CHECK-NEXT: spirv.AtomicOr <Workgroup>
  // CHECK: spirv.AtomicAnd <Device>
  // CHECK-NEXT: spirv.AtomicOr <Device>
  // CHECK: gpu.return
  gpu.func @bytes(%out: memref<7xi8>, %x: i8)
      workgroup(%tile: memref<7xi8, #gpu.address_space<workgroup>>) kernel
      attributes {known_block_size = array<i32: 7, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    memref.store %x, %tile[%i] : memref<7xi8, #gpu.address_space<workgroup>>
    gpu.barrier
    %y = memref.load %tile[%c0] : memref<7xi8, #gpu.address_space<workgroup>>
    memref.store %y, %out[%i] : memref<7xi8>
    gpu.return
  }

  // An array of buffers is one binding. Its shapes are indexed, so they are in a buffer.
  // CHECK-DAG: @constants_{{[0-9]+}} bind(0, 2)
  // CHECK-DAG: @arg0_{{[0-9]+}} bind(0, 0) {{.*}} : !spirv.ptr<!spirv.array<2 x !spirv.struct<(!spirv.rtarray<f32>)>>, StorageBuffer>
  // CHECK: gpu.func @table
  gpu.func @table(%buffers: memref<2xmemref<?xf32>>, %out: memref<2xf32>) kernel
      attributes {known_block_size = array<i32: 2, 1, 1>} {
    %i = gpu.thread_id x
    %buffer = memref.load %buffers[%i] : memref<2xmemref<?xf32>>
    %x = memref.load %buffer[%i] : memref<?xf32>
    memref.store %x, %out[%i] : memref<2xf32>
    gpu.return
  }
}
