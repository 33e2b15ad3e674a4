// RUN: tuff-opt %s --lower-collectives --split-input-file --verify-diagnostics \
// RUN:   --target=vulkan1.1,+subgroupShuffle,subgroupSize=8
gpu.module @kernels {
  gpu.func @kernel(%x: i32, %c: i1) kernel {
    %width = arith.constant 32 : i32
    // expected-error @below {{spans 32 lanes, but the target's subgroupSize is 8}}
    %0:2 = gpu.shuffle xor %x, %x, %width : i32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%x: i32, %c: i1) kernel {
    // expected-error @below {{spans 16 lanes}}
    %0 = gpu.subgroup_reduce add %x cluster(size = 4, stride = 4) : (i32) -> i32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @kernel(%x: i32, %first: index) kernel {
    %thread = gpu.thread_id x
    %c = arith.cmpi uge, %thread, %first : index
    scf.if %c {
      // expected-error @below {{the set of active lanes, which needs subgroupBallot}}
      %0 = gpu.subgroup_reduce add %x : (i32) -> i32
    }
    gpu.return
  }
}
