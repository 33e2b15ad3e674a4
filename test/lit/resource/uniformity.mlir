// RUN: tuff-opt %s --print-uniformity --verify-diagnostics | FileCheck %s
// RUN: tuff-opt %s --assign-bindings --verify-diagnostics -o %t

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @data
  gpu.func @data(%in: memref<64xindex>, %n: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    // CHECK: gpu.block_id {{.*}}["workgroup"]
    // CHECK: gpu.subgroup_id {{.*}}["subgroup"]
    // CHECK: gpu.thread_id {{.*}}["divergent"]
    %b = gpu.block_id x
    %s = gpu.subgroup_id : index
    %t = gpu.thread_id x
    // CHECK: arith.addi {{.*}}["workgroup"]
    // CHECK: arith.addi {{.*}}["subgroup"]
    // CHECK: arith.addi {{.*}}["divergent"]
    %0 = arith.addi %b, %n : index
    %1 = arith.addi %0, %s : index
    %2 = arith.addi %1, %t : index
    // CHECK: memref.load {{.*}}["workgroup"]
    // CHECK: memref.load {{.*}}["divergent"]
    %3 = memref.load %in[%b] : memref<64xindex>
    %4 = memref.load %in[%t] : memref<64xindex>
    // CHECK: gpu.subgroup_reduce {{.*}}["subgroup"]
    // CHECK: gpu.subgroup_reduce {{.*}}["divergent"]
    // CHECK: gpu.subgroup_broadcast {{.*}}["subgroup"]
    // CHECK: tuff.uniformity = ["workgroup"]{{.*}} : (i32) -> i32
    %x = arith.index_cast %t : index to i32
    %5 = gpu.subgroup_reduce add %x : (i32) -> i32
    %6 = gpu.subgroup_reduce add %x cluster(size = 2) : (i32) -> i32
    %7 = gpu.subgroup_broadcast %x, first_active_lane : i32
    %8 = gpu.all_reduce add %x {} : (i32) -> i32
    gpu.return
  }

  // CHECK-LABEL: gpu.func @control
  gpu.func @control(%n: index, %flag: i1) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %t = gpu.thread_id x
    %low = arith.cmpi ult, %t, %n : index
    // CHECK:      scf.if
    // CHECK-NEXT:   arith.muli {{.*}}["workgroup"]
    // CHECK:      } {tuff.uniformity = ["divergent"]}
    %0 = scf.if %low -> index {
      %square = arith.muli %n, %n : index
      // expected-warning @below {{'gpu.barrier' is under divergent control flow}}
      gpu.barrier
      scf.yield %square : index
    } else {
      scf.yield %n : index
    }
    // CHECK: } {tuff.uniformity = ["workgroup", "divergent"]}
    %1:2 = scf.if %flag -> (index, index) {
      gpu.barrier
      scf.yield %n, %t : index, index
    } else {
      scf.yield %c0, %c0 : index, index
    }
    // Within an iteration all is uniform, but threads leave after different ones.
    // CHECK: } {tuff.argument_uniformity = ["workgroup", "workgroup"], tuff.uniformity = ["divergent"]}
    %2 = scf.for %i = %c0 to %t step %c1 iter_args(%sum = %c0) -> index {
      %next = arith.addi %sum, %i : index
      scf.yield %next : index
    }
    // Divergence takes two turns to reach the first value, and never the third.
    // CHECK: tuff.uniformity = ["divergent", "divergent", "workgroup"]
    %3:3 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %c0, %b = %c0, %c = %c0) -> (index, index, index) {
      gpu.barrier
      scf.yield %b, %t, %i : index, index, index
    }
    // CHECK: tuff.argument_uniformity = ["workgroup"], tuff.uniformity = ["divergent"]
    %4 = scf.while (%i = %c0) : (index) -> index {
      // expected-warning @below {{under divergent control flow}}
      gpu.barrier
      %more = arith.cmpi ult, %i, %t : index
      scf.condition(%more) %i : index
    } do {
    ^bb0(%i: index):
      %next = arith.addi %i, %c1 : index
      scf.yield %next : index
    }
    gpu.return
  }

  // CHECK-LABEL: gpu.func @memory
  gpu.func @memory(%counter: memref<i32>, %n: i32) workgroup(%shared: memref<i32, 3>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %x = arith.index_cast %t : index to i32
    %first = arith.cmpi eq, %x, %n : i32
    %same = memref.alloca() : memref<i32>
    %own = memref.alloca() : memref<i32>
    %some = memref.alloca() : memref<i32>
    memref.store %n, %same[] : memref<i32>
    memref.store %x, %own[] : memref<i32>
    scf.if %first {
      memref.store %n, %some[] : memref<i32>
      memref.store %x, %shared[] : memref<i32, 3>
    }
    gpu.barrier
    // CHECK:      memref.load {{.*}}["workgroup"]
    // CHECK-NEXT: memref.load {{.*}}["divergent"]
    // CHECK-NEXT: memref.load {{.*}}["divergent"]
    // CHECK-NEXT: memref.load {{.*}}["workgroup"]
    // CHECK-NEXT: memref.atomic_rmw {{.*}}["divergent"]
    %0 = memref.load %same[] : memref<i32>
    %1 = memref.load %own[] : memref<i32>
    %2 = memref.load %some[] : memref<i32>
    %3 = memref.load %shared[] : memref<i32, 3>
    %4 = memref.atomic_rmw addi %n, %counter[] : (i32, memref<i32>) -> i32
    gpu.return
  }

  gpu.func @early_exit(%n: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = gpu.thread_id x
    %outside = arith.cmpi uge, %t, %n : index
    cf.cond_br %outside, ^leave, ^work
  ^leave:
    gpu.return
  ^work:
    // expected-warning @below {{under divergent control flow}}
    gpu.barrier
    gpu.return
  }
}
