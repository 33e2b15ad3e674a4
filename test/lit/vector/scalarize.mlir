// RUN: tuff-opt %s --scalarize-vectors | FileCheck %s

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @loop
  // CHECK: %[[LOADED:.*]] = vector.load
  // CHECK-NEXT: %[[IN:.*]]:2 = vector.to_elements %[[LOADED]]
  // CHECK: %[[OUT:.*]]:2 = scf.for {{.*}} = %[[IN]]#0, {{.*}} = %[[IN]]#1) -> (f32, f32)
  // CHECK-COUNT-2: arith.mulf {{.*}} fastmath<contract> : f32
  // CHECK: %[[WHOLE:.*]] = vector.from_elements %[[OUT]]#0, %[[OUT]]#1
  // CHECK-NEXT: vector.store %[[WHOLE]]
  gpu.func @loop(%m: memref<?xf32>, %n: index) kernel {
    %factors = arith.constant dense<[2.0, 3.0]> : vector<2xf32>
    %v = vector.load %m[%n] : memref<?xf32>, vector<2xf32>
    %w = scf.for %i = %n to %n step %n iter_args(%x = %v) -> vector<2xf32> {
      %y = arith.mulf %x, %factors fastmath<contract> : vector<2xf32>
      scf.yield %y : vector<2xf32>
    }
    vector.store %w, %m[%n] : memref<?xf32>, vector<2xf32>
    gpu.return
  }

  // An insertion must not show in the vector that it started from.
  // CHECK-LABEL: gpu.func @insertions
  // CHECK-SAME: (%[[X:[^:]*]]: i32, %[[Y:[^:]*]]: i32
  // CHECK-NEXT: gpu.printf "( %d, %d )\0A", %[[X]], %[[Y]] :
  // CHECK-NEXT: gpu.printf "( %d, %d )\0A", %[[X]], %[[X]] :
  gpu.func @insertions(%x: i32, %y: i32) kernel {
    %both = vector.from_elements %x, %x : vector<2xi32>
    %changed = vector.insert %y, %both[1] : i32 into vector<2xi32>
    vector.print %changed : vector<2xi32>
    vector.print %both : vector<2xi32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @dynamic
  // CHECK-COUNT-2: arith.select
  // CHECK-NEXT: memref.store
  gpu.func @dynamic(%v: vector<3xf32>, %i: index, %out: memref<f32>) kernel {
    %lane = vector.extract %v[%i] : f32 from vector<3xf32>
    memref.store %lane, %out[] : memref<f32>
    gpu.return
  }

  // CHECK-LABEL: gpu.func @collective
  // CHECK-COUNT-2: gpu.shuffle xor {{.*}} : f32
  // CHECK-COUNT-2: gpu.subgroup_reduce add {{.*}} cluster(size = 4) : (f32) -> f32
  gpu.func @collective(%v: vector<2xf32>, %n: i32, %out: memref<vector<2xf32>>) kernel {
    %other, %valid = gpu.shuffle xor %v, %n, %n : vector<2xf32>
    %sum = gpu.subgroup_reduce add %other cluster(size = 4) : (vector<2xf32>) -> vector<2xf32>
    memref.store %sum, %out[] : memref<vector<2xf32>>
    gpu.return
  }
}
