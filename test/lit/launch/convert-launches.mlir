// RUN: tuff-opt %s --convert-gpu-launch-to-vulkan-launch | FileCheck %s --implicit-check-not=gpu.launch_func
// RUN: tuff-opt %s --assign-bindings | tuff-opt --decorate-layout | tuff-opt --convert-gpu-launch-to-vulkan-launch | FileCheck %s
// RUN: tuff-opt %s --convert-gpu-launch-to-vulkan-launch | mlir-opt | FileCheck %s
// RUN: tuff-opt %s --vulkan-pipeline | tuff-opt --vulkan-pipeline | FileCheck %s
// REQUIRES: mlir-opt

// CHECK:     module attributes {{.*}}tuff.target = "
// CHECK-NOT: gpu.module @kernels
// CHECK:     gpu.module @never_launched
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%out: memref<?xf32>, %value: f32) kernel {
      %i = gpu.global_id x
      memref.store %value, %out[%i] : memref<?xf32>
      gpu.return
    }
    gpu.func @nothing() kernel {
      gpu.return
    }
  }
  gpu.module @never_launched {
    gpu.func @spare() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
      gpu.return
    }
  }

  // CHECK: func.func @host([[OUT:%.+]]: memref<?xf32>, [[VALUE:%.+]]: f32, [[GRID:%.+]]: index, [[WORD:%.+]]: i32)
  func.func @host(%out: memref<?xf32>, %value: f32, %grid: index, %word: i32) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c64 = arith.constant 64 : index
    // CHECK:      call @vulkanLaunch([[GRID]], %c2{{[^,]*}}, %c1{{[^,]*}}, [[OUT]], [[VALUE]])
    // CHECK-SAME: spirv_blob = "\03\02#\07{{.*}}", spirv_entry_point = "fill"
    gpu.launch_func @kernels::@fill blocks in (%grid, %c2, %c1) threads in (%c64, %c1, %c1) args(%out : memref<?xf32>, %value : f32)

    // CHECK:      [[BEFORE:%.+]] = gpu.wait async
    // CHECK-NEXT: gpu.wait {{\[}}[[BEFORE]]]
    // CHECK-NEXT: call @vulkanLaunch(%c1{{.*}}, [[OUT]], [[VALUE]])
    // CHECK-NEXT: [[AFTER:%.+]] = gpu.wait async
    // CHECK-NEXT: gpu.wait {{\[}}[[AFTER]]]
    %before = gpu.wait async
    %after = gpu.launch_func async [%before] @kernels::@fill blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1) args(%out : memref<?xf32>, %value : f32)
    gpu.wait [%after]

    // CHECK: [[CAST:%.+]] = arith.index_cast [[WORD]]
    // CHECK: call @vulkanLaunch_1([[CAST]], {{.*}}spirv_entry_point = "nothing"
    %one = arith.constant 1 : i32
    gpu.launch_func @kernels::@nothing blocks in (%word, %one, %one) threads in (%one, %one, %one) : i32
    return
  }
  // CHECK: func.func private @vulkanLaunch(index, index, index, memref<?xf32>, f32)
  // CHECK: func.func private @vulkanLaunch_1(index, index, index)
}
