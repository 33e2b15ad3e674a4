// RUN: tuff-opt %s --set-workgroup-size --narrow-indices | FileCheck %s

gpu.module @ordinary {
  // CHECK-LABEL: @guard(
  // CHECK-NOT: tuff.index_limit
  // CHECK-SAME: tuff.grid_limit = array<i32: 8388608,
  // CHECK-NOT: i64
  gpu.func @guard(%x: memref<?xf32>, %v: f32, %n: index, %pitch: index) kernel
      attributes {known_block_size = array<i32: 256, 1, 1>} {
    %i = gpu.global_id x
    %is_inside = arith.cmpi ult, %i, %n : index
    scf.if %is_inside {
      %row = arith.divui %i, %pitch : index
      %at = arith.muli %row, %pitch : index
      memref.store %v, %x[%at] : memref<?xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @any_workgroup(
  // CHECK-SAME: %{{.*}}: index {tuff.index_limit = array<i32: -1073741824, 1073741823>}
  // CHECK-NOT: i64
  gpu.func @any_workgroup(%x: memref<64xf32>, %v: f32, %n: index) kernel {
    %block = gpu.block_id x
    %size = gpu.block_dim x
    %blocks = gpu.grid_dim x
    %thread = gpu.thread_id x
    %before = arith.muli %block, %size : index
    %first = arith.addi %before, %thread : index
    %stride = arith.muli %blocks, %size : index
    scf.for %i = %first to %n step %stride {
      memref.store %v, %x[%i] : memref<64xf32>
    }
    gpu.return
  }

  // CHECK-LABEL: @counted_while(
  // CHECK-SAME: tuff.index_limit = array<i32: 0,
  // CHECK-NOT: i64
  gpu.func @counted_while(%x: memref<?xindex>, %n: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %tiles = arith.ceildivui %n, %c16 : index
    %last = scf.while (%i = %c0) : (index) -> index {
      %goes_on = arith.cmpi slt, %i, %tiles : index
      scf.condition(%goes_on) %i : index
    } do {
    ^bb0(%i: index):
      %next = arith.addi %i, %c1 : index
      scf.yield %next : index
    }
    memref.store %last, %x[%c0] : memref<?xindex>
    gpu.return
  }

  // CHECK-LABEL: @last_step(
  // CHECK: %[[END:.*]] = arith.maxsi %{{.*}}, %c0
  // CHECK: scf.for unsigned %{{.*}} = %c0{{.*}} to %[[END]]
  // CHECK-NOT: i64
  gpu.func @last_step(%x: memref<?xf32>, %v: f32, %count: i32) kernel {
    %c0 = arith.constant 0 : index
    %c16 = arith.constant 16 : index
    %n = arith.index_cast %count : i32 to index
    scf.for %i = %c0 to %n step %c16 {
      memref.store %v, %x[%i] : memref<?xf32>
    }
    gpu.return
  }
}

gpu.module @wide {
  // CHECK-LABEL: @hash(
  // CHECK-NOT: limit
  // CHECK: %[[PRODUCT:.*]] = arith.muli %{{.*}} : i64
  // CHECK: %[[SLOT:.*]] = arith.remui %[[PRODUCT]], %{{.*}} : i64
  // CHECK: %[[AT:.*]] = arith.index_castui %[[SLOT]] : i64 to index
  // CHECK: memref.store %{{.*}}[%[[AT]]]
  gpu.func @hash(%x: memref<1000xf32>, %v: f32) kernel {
    %factor = arith.constant 2654435761 : index
    %c1000 = arith.constant 1000 : index
    %i = gpu.block_id x
    %product = arith.muli %i, %factor : index
    %slot = arith.remui %product, %c1000 : index
    memref.store %v, %x[%slot] : memref<1000xf32>
    gpu.return
  }
}
