// MLIR 19's calls (initVulkan, bindMemRef, runOnVulkan) run this through libtuff_mlir_runtime.so.

// REQUIRES: mlir-opt-19, mlir-cpu-runner-19, mlir-runner
// UNSUPPORTED: sanitizers
// RUN: mlir-opt-19 %s -o %t --convert-gpu-to-spirv \
// RUN:   --spirv-lower-abi-attrs --spirv-update-vce --convert-gpu-launch-to-vulkan-launch \
// RUN:   --finalize-memref-to-llvm --llvm-request-c-wrappers --convert-func-to-llvm \
// RUN:   --reconcile-unrealized-casts --launch-func-to-vulkan
// RUN: mlir-cpu-runner-19 %t --entry-point-result=void \
// RUN:   --shared-libs=%lib/libtuff_mlir_runtime.so,%runner_utils | FileCheck %s

// CHECK: [-6, -6, -6]
// CHECK-NEXT: [-6, -6, -6]

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @kernels {
    gpu.func @scale(%factors: memref<3xi8>, %values: memref<2x3xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %row = gpu.block_id y
      %column = gpu.block_id x
      %narrow = memref.load %factors[%column] : memref<3xi8>
      %factor = arith.extsi %narrow : i8 to i32
      %old = memref.load %values[%row, %column] : memref<2x3xi32>
      %new = arith.muli %old, %factor : i32
      memref.store %new, %values[%row, %column] : memref<2x3xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %minus_two = arith.constant -2 : i8
    %three = arith.constant 3 : i32
    %factors = memref.alloc() : memref<3xi8>
    %values = memref.alloc() : memref<2x3xi32>
    %any_factors = memref.cast %factors : memref<3xi8> to memref<?xi8>
    %any_values = memref.cast %values : memref<2x3xi32> to memref<?x?xi32>
    call @fillResource1DInt8(%any_factors, %minus_two) : (memref<?xi8>, i8) -> ()
    call @fillResource2DInt(%any_values, %three) : (memref<?x?xi32>, i32) -> ()
    gpu.launch_func @kernels::@scale blocks in (%c3, %c2, %c1) threads in (%c1, %c1, %c1)
        args(%factors : memref<3xi8>, %values : memref<2x3xi32>)
    %shown = memref.cast %values : memref<2x3xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
    return
  }

  func.func private @fillResource1DInt8(memref<?xi8>, i8)
  func.func private @fillResource2DInt(memref<?x?xi32>, i32)
  func.func private @printMemrefI32(memref<*xi32>)
}
