// OpGroupNonUniformBroadcast takes a variable lane only with subgroupBroadcastDynamicId (VUID 06277),
// which no kernel may need.
// DEFINE: %{compile} = tuff-opt %s --emit=spirv-asm --validate --target=default,subgroupSize=4
// RUN: %{compile} | FileCheck %s --check-prefix=SHUFFLE --implicit-check-not=OpGroupNonUniformBroadcast
// RUN: %{compile},-subgroupShuffle,-subgroupShuffleRelative | FileCheck %s --check-prefix=BALLOT --implicit-check-not=OpGroupNonUniformBroadcast

// SHUFFLE: OpGroupNonUniformShuffle

// BALLOT-DAG: OpGroupNonUniformBroadcast {{.*}} %uint_0{{$}}
// BALLOT-DAG: OpGroupNonUniformBroadcast {{.*}} %uint_1{{$}}
// BALLOT-DAG: OpGroupNonUniformBroadcast {{.*}} %uint_2{{$}}
// BALLOT-DAG: OpGroupNonUniformBroadcast {{.*}} %uint_3{{$}}
gpu.module @kernels {
  gpu.func @broadcast(%data: memref<4xi32>, %lane: i32) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    %x = memref.load %data[%t] : memref<4xi32>
    %y = gpu.subgroup_broadcast %x, specific_lane %lane : i32
    memref.store %y, %data[%t] : memref<4xi32>
    gpu.return
  }
}
