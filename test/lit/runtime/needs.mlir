// A module's signature names what its capabilities do not, so that the runtime can refuse it.

// RUN: tuff-opt %s --emit=spirv-asm --validate \
// RUN:   --target=vulkan1.2,+shaderInt64,+subgroupArithmetic,+maintenance8,-miscomputesInt64,minSubgroupSize=16 \
// RUN:   | FileCheck %s
// RUN: tuff-opt %s --emit=spirv-asm --target=vulkan1.2,+shaderInt64,+subgroupArithmetic \
// RUN:   | FileCheck %s --check-prefix=PLAIN

// CHECK: least-subgroup=16 most-subgroup=128 {{.*}}+maintenance8 +shaderSubgroupExtendedTypes;
// PLAIN: least-subgroup=1 most-subgroup=128 {{[^+]*}}+shaderSubgroupExtendedTypes;

gpu.module @kernels {
  gpu.func @sum_of_remainders(%values: memref<128xi64>, %divisor: i64) kernel
      attributes {known_block_size = array<i32: 128, 1, 1>} {
    %i = gpu.thread_id x
    %value = memref.load %values[%i] : memref<128xi64>
    %remainder = arith.remsi %value, %divisor : i64
    %sum = gpu.subgroup_reduce add %remainder : (i64) -> i64
    memref.store %sum, %values[%i] : memref<128xi64>
    gpu.return
  }
}
