// RUN: tuff-opt %s --lower-collectives --split-input-file --verify-diagnostics \
// RUN:   --target=vulkan1.1,+subgroupShuffle,subgroupSize=8
gpu.module @kernels {
  gpu.func @kernel(%x: i32, %c: i1) kernel {
    %width = arith.constant 256 : i32
    // expected-error @below {{spans 256 lanes, but a subgroup has at most 128}}
    %0:2 = gpu.shuffle xor %x, %x, %width : i32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%x: i32, %c: i1) kernel
      attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 8>} {
    // expected-error @below {{spans 16 lanes, but a subgroup has at most 8}}
    %0 = gpu.subgroup_reduce add %x cluster(size = 4, stride = 4) : (i32) -> i32
    gpu.return
  }
}
