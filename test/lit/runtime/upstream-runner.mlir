// Upstream's own pipeline and runner run this through libtuff_mlir_runtime.so.

// REQUIRES: mlir-opt, mlir-runner
// UNSUPPORTED: sanitizers
// RUN: mlir-opt %s --test-vulkan-runner-pipeline -o %t
// RUN: mlir-runner %t --entry-point-result=void \
// RUN:   --shared-libs=%lib/libtuff_mlir_runtime.so,%runner_utils | FileCheck %s
// RUN: env TUFF_DEVICE=abacus not mlir-runner %t --entry-point-result=void \
// RUN:   --shared-libs=%lib/libtuff_mlir_runtime.so,%runner_utils 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR

// ERROR: tuff_mlir_runtime: error: no device matches 'abacus'

// CHECK: [10.5, 10.5, 10.5]
// CHECK-NEXT: [10.5, 10.5, 10.5]
// CHECK: [49, 49, 49, 49, 49]

module attributes {
  gpu.container_module,
  spirv.target_env = #spirv.target_env<
    #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, #spirv.resource_limits<>>
} {
  gpu.module @floats {
    gpu.func @accumulate(%step: memref<3xf32>, %sum: memref<2x3xf32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %row = gpu.block_id y
      %column = gpu.block_id x
      %added = memref.load %step[%column] : memref<3xf32>
      %old = memref.load %sum[%row, %column] : memref<2x3xf32>
      %new = arith.addf %old, %added : f32
      memref.store %new, %sum[%row, %column] : memref<2x3xf32>
      gpu.return
    }
  }

  gpu.module @integers {
    gpu.func @square(%unused: memref<3xf32>, %values: memref<5xi32>) kernel
        attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>} {
      %i = gpu.block_id x
      %value = memref.load %values[%i] : memref<5xi32>
      %square = arith.muli %value, %value : i32
      memref.store %square, %values[%i] : memref<5xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c5 = arith.constant 5 : index
    %half = arith.constant 0.5 : f32
    %five = arith.constant 5.0 : f32
    %seven = arith.constant 7 : i32
    %step = memref.alloc() : memref<3xf32>
    %sum = memref.alloc() : memref<2x3xf32>
    %values = memref.alloc() : memref<5xi32>
    %any_step = memref.cast %step : memref<3xf32> to memref<?xf32>
    %any_sum = memref.cast %sum : memref<2x3xf32> to memref<?x?xf32>
    %any_values = memref.cast %values : memref<5xi32> to memref<?xi32>
    call @fillResource1DFloat(%any_step, %five) : (memref<?xf32>, f32) -> ()
    call @fillResource2DFloat(%any_sum, %half) : (memref<?x?xf32>, f32) -> ()
    call @fillResource1DInt(%any_values, %seven) : (memref<?xi32>, i32) -> ()

    gpu.launch_func @floats::@accumulate blocks in (%c3, %c2, %c1) threads in (%c1, %c1, %c1)
        args(%step : memref<3xf32>, %sum : memref<2x3xf32>)
    gpu.launch_func @floats::@accumulate blocks in (%c3, %c2, %c1) threads in (%c1, %c1, %c1)
        args(%step : memref<3xf32>, %sum : memref<2x3xf32>)
    gpu.launch_func @integers::@square blocks in (%c5, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%step : memref<3xf32>, %values : memref<5xi32>)

    %shown_sum = memref.cast %sum : memref<2x3xf32> to memref<*xf32>
    %shown_values = memref.cast %values : memref<5xi32> to memref<*xi32>
    call @printMemrefF32(%shown_sum) : (memref<*xf32>) -> ()
    call @printMemrefI32(%shown_values) : (memref<*xi32>) -> ()
    return
  }

  func.func private @fillResource1DFloat(memref<?xf32>, f32)
  func.func private @fillResource2DFloat(memref<?x?xf32>, f32)
  func.func private @fillResource1DInt(memref<?xi32>, i32)
  func.func private @printMemrefF32(memref<*xf32>)
  func.func private @printMemrefI32(memref<*xi32>)
}
