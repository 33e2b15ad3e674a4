// Each collective takes the best form that the target's subgroup bits allow.
// DEFINE: %{lower} = tuff-opt %s --lower-collectives --target=default,subgroupSize=32
// RUN: %{lower} | FileCheck %s --check-prefix=NATIVE
// RUN: %{lower},-subgroupArithmetic,-subgroupShuffleRelative,-subgroupVote | FileCheck %s --check-prefix=SHUFFLES
gpu.module @kernels {
  // NATIVE-LABEL: @reduce
  // NATIVE-SAME: subgroup_size = 32
  // NATIVE: spirv.GroupNonUniformFAdd <Subgroup> <Reduce>
  // NATIVE: spirv.GroupNonUniformSMax <Subgroup> <ClusteredReduce> {{.*}} : i32, i32 -> i32
  // SHUFFLES-LABEL: @reduce
  // SHUFFLES-COUNT-5: spirv.GroupNonUniformShuffleXor
  // SHUFFLES-NOT: spirv.GroupNonUniformShuffle
  // SHUFFLES: spirv.GroupNonUniformSMax <Subgroup> <ClusteredReduce>
  gpu.func @reduce(%x: f32, %out: memref<f32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
    %sum = gpu.subgroup_reduce add %x : (f32) -> f32
    %most = gpu.subgroup_reduce maximumf %sum cluster(size = 4) : (f32) -> f32
    memref.store %most, %out[] : memref<f32>
    gpu.return
  }

  // NATIVE-LABEL: @exchange
  // NATIVE-COUNT-2: spirv.GroupNonUniformShuffleUp <Subgroup> {{.*}} : i32, i32
  // NATIVE: spirv.GroupNonUniformAny
  // SHUFFLES-LABEL: @exchange
  // SHUFFLES-COUNT-2: spirv.GroupNonUniformShuffle <Subgroup>
  // SHUFFLES: spirv.GroupNonUniformBallot
  gpu.func @exchange(%x: i64, %offset: i32, %width: i32, %out: memref<i64>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [64, 1, 1]>} {
    %below, %valid = gpu.shuffle up %x, %offset, %width : i64
    %any = spirv.GroupNonUniformAny <Subgroup> %valid : i1
    %chosen = arith.select %any, %below, %x : i64
    memref.store %chosen, %out[] : memref<i64>
    gpu.return
  }

  // A reduction that runs once has one barrier, and a slot for each subgroup.
  // NATIVE-LABEL: @all_reduce
  // NATIVE-SAME: memref<8xi32, #gpu.address_space<workgroup>>
  // NATIVE: spirv.GroupNonUniformIAdd
  // NATIVE: gpu.barrier
  // NATIVE-NOT: gpu.barrier
  // NATIVE: spirv.GroupNonUniformIAdd
  // NATIVE-NOT: gpu.barrier
  gpu.func @all_reduce(%x: i32, %out: memref<i32>) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [256, 1, 1]>} {
    %sum = gpu.all_reduce add %x uniform {} : (i32) -> i32
    memref.store %sum, %out[] : memref<i32>
    gpu.return
  }
}
