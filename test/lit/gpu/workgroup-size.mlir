// RUN: tuff-opt %s --target=vulkan1.1 --set-workgroup-size --split-input-file --verify-diagnostics > %t
// RUN: FileCheck %s < %t
// A second run changes no kernel.
// RUN: tuff-opt %t --target=vulkan1.1 --set-workgroup-size --split-input-file | FileCheck %s

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK: gpu.func @fill(%{{[^,]*}}) kernel
    // CHECK-SAME: known_block_size = array<i32: 64, 2, 1>
    // CHECK-SAME: workgroup_size = [64, 2, 1]
    // CHECK: %[[SIZE:.*]] = arith.constant 64 : index
    // CHECK: memref.store %[[SIZE]]

    // CHECK: gpu.func @fill_1(%{{[^,]*}}) kernel
    // CHECK-SAME: workgroup_size = [32, 1, 1]>, tuff.shared_bytes = 256 : i32

    // CHECK: gpu.func @fill_2(%{{[^,]*}}, %[[X:[^:]*]]: index {tuff.workgroup_size = 0 : i32}, %{{.*}}: i32 {tuff.shared_bytes})
    // CHECK-NOT: known_block_size
    // CHECK-SAME: workgroup_size = [1, 2, 1]
    // CHECK: memref.store %[[X]]
    gpu.func @fill(%out: memref<index>) kernel {
      %size = gpu.block_dim x
      memref.store %size, %out[] : memref<index>
      gpu.return
    }
    // CHECK: gpu.func @declared() kernel {{.*}}workgroup_size = [8, 1, 1]
    gpu.func @declared() kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      gpu.return
    }
    // CHECK: gpu.func @never_launched({{.*}} = 0 : i32}, {{.*}} = 1 : i32}, {{.*}} = 2 : i32})
    gpu.func @never_launched() kernel {
      gpu.return
    }
  }
  // CHECK: func.func @main(%{{[^,]*}}, %[[N:[^:]*]]: index, %[[BYTES:[^:]*]]: i32)
  func.func @main(%out: memref<index>, %n: index, %bytes: i32) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c32 = arith.constant 32 : index
    %c64 = arith.constant 64 : index
    %c256 = arith.constant 256 : i32
    %folded = arith.muli %c32, %c2 : index
    %applied = affine.apply affine_map<(d) -> (d floordiv 2)>(%folded)
    // CHECK-COUNT-2: @kernels::@fill blocks
    gpu.launch_func @kernels::@fill blocks in (%n, %c1, %c1) threads in (%folded, %c2, %c1) args(%out : memref<index>)
    gpu.launch_func @kernels::@fill blocks in (%c2, %c1, %c1) threads in (%c64, %c2, %c1) args(%out : memref<index>)
    // CHECK: @kernels::@fill_1 blocks
    gpu.launch_func @kernels::@fill blocks in (%c1, %c1, %c1) threads in (%applied, %c1, %c1)
      dynamic_shared_memory_size %c256 args(%out : memref<index>)
    // CHECK: @kernels::@fill_2 blocks {{.*}}, %[[N]] : index, %[[BYTES]] : i32)
    gpu.launch_func @kernels::@fill blocks in (%c1, %c1, %c1) threads in (%n, %c2, %c1)
      dynamic_shared_memory_size %bytes args(%out : memref<index>)
    // CHECK: %[[AGREES:.*]] = arith.cmpi eq, %[[N]]
    // CHECK: cf.assert %[[AGREES]], "kernel @declared must be launched with 8 threads along x"
    gpu.launch_func @kernels::@declared blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
    return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has 8 threads along x in its spirv.entry_point_abi, but 16 in its known_block_size}}
  gpu.func @torn() kernel attributes {known_block_size = array<i32: 16, 1, 1>, spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 1, 1]>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{64 x 32 x 1 threads, but the target allows 128 in all}}
  gpu.func @large() kernel attributes {known_block_size = array<i32: 64, 32, 1>} {
    gpu.return
  }
}

// -----

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @empty() kernel {
      gpu.return
    }
  }
  func.func @main(%n: index) {
    %c0 = arith.constant 0 : index
    // expected-error @below {{? x 0 x ? threads, but needs at least 1 along each axis}}
    gpu.launch_func @kernels::@empty blocks in (%n, %n, %n) threads in (%n, %c0, %n)
    return
  }
}

// -----
gpu.module @kernels {
  // expected-error @below {{the target allows 64 along z (maxComputeWorkGroupSize)}}
  gpu.func @deep() kernel attributes {known_block_size = array<i32: 1, 16, 65>} {
    gpu.return
  }
}
