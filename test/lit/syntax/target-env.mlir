// A #spirv.target_env becomes a target. Its subgroup size is no promise.
// RUN: tuff-opt %s --attach-target --split-input-file --verify-diagnostics | FileCheck %s

// CHECK: tuff.target = "vulkan1.1
// CHECK-DAG: +shaderInt64
// CHECK-DAG: +subgroupArithmetic
// CHECK-DAG: maxComputeWorkGroupInvocations=512
// CHECK-DAG: maxComputeSharedMemorySize=49152
// CHECK-NOT: subgroupSize=64
// CHECK: }
#env = #spirv.target_env<
  #spirv.vce<v1.3, [Shader, Int64, GroupNonUniformArithmetic], [SPV_KHR_storage_buffer_storage_class]>,
  api=Vulkan, AMD:DiscreteGPU:12,
  #spirv.resource_limits<max_compute_shared_memory_size = 49152, subgroup_size = 64,
    max_compute_workgroup_invocations = 512, max_compute_workgroup_size = [512 : i32, 512, 64]>>
module attributes {spirv.target_env = #env} {
  gpu.module @m {
    gpu.func @k() kernel {
      gpu.return
    }
  }
}

// -----

// expected-error @below {{expected a version from v1.0 to v1.6}}
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v2.0, [], []>, #spirv.resource_limits<>>} {
  gpu.module @m {
    gpu.func @k() kernel {
      gpu.return
    }
  }
}

// -----

// expected-error @below {{unknown capability 'Flaot16'; did you mean 'Float16'?}}
module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.3, [Flaot16], []>, #spirv.resource_limits<>>} {}

// -----

#triple = #spirv.vce<v1.3, [Shader, Geometry], [SPV_KHR_16bit_storage, SPV_KHR_nothing]>
// expected-error @below {{unknown extension 'SPV_KHR_nothing'}}
module attributes {spirv.target_env = #spirv.target_env<#triple, #spirv.resource_limits<>>} {}
