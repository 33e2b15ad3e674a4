// RUN: tuff-opt %s --roll-wide-vectors | FileCheck %s

// The size of the SPIR-V does not follow the number of lanes.
// RUN: tuff-opt %s --emit=spirv --kernel=lanewise --validate -o %t.spv
// RUN: find %t.spv -size -8k | count 1
// RUN: tuff-opt %s --emit=spirv --kernel=scanned --validate -o %t.spv
// RUN: find %t.spv -size -32k | count 1

gpu.module @m {
  // CHECK-LABEL: @lanewise
  // CHECK: %[[ARRAY:.*]] = memref.alloca() : memref<65536xf32>
  // CHECK: scf.for
  // CHECK:   memref.store %{{.*}}, %[[ARRAY]]
  // CHECK: scf.for %[[I:.*]] =
  // CHECK:   %[[X:.*]] = memref.load %[[ARRAY]][%[[I]]]
  // CHECK:   %[[Y:.*]] = math.tanh %[[X]] fastmath<afn> : f32
  // CHECK:   memref.store %[[Y]], %arg1[%[[I]]]
  // CHECK-NOT: vector
  gpu.func @lanewise(%a: memref<65536xf32>, %b: memref<65536xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0] : memref<65536xf32>, vector<65536xf32>
    %y = math.tanh %x fastmath<afn> : vector<65536xf32>
    vector.store %y, %b[%c0] : memref<65536xf32>, vector<65536xf32>
    gpu.return
  }

  // A few lanes of a wide vector are computed alone.
  // CHECK-LABEL: @sliced
  // CHECK: %[[PART:.*]] = memref.alloca() : memref<4xf32>
  // CHECK: scf.for %[[I:.*]] = %c0 to %c4
  // CHECK:   arith.addi %[[I]], %c5
  // CHECK:   math.tanh %{{.*}} : f32
  // CHECK: %[[LOADED:.*]] = vector.load %[[PART]]
  // CHECK: vector.store %[[LOADED]]
  gpu.func @sliced(%a: memref<2048xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0] : memref<2048xf32>, vector<2048xf32>
    %y = math.tanh %x : vector<2048xf32>
    %part = vector.extract_strided_slice %y {offsets = [5], sizes = [4], strides = [1]}
        : vector<2048xf32> to vector<4xf32>
    vector.store %part, %a[%c0] : memref<2048xf32>, vector<4xf32>
    gpu.return
  }

  // An op with no formula loads what a formula has computed. Each op keeps its own flags.
  // CHECK-LABEL: @printed
  // CHECK: math.exp %{{[0-9]+}} : f32
  // CHECK: %[[Y:.*]] = arith.negf %{{.*}} fastmath<fast> : f32
  // CHECK: memref.store %[[Y]], %[[ARRAY:.*]][
  // CHECK: %[[LOADED:.*]] = vector.load %[[ARRAY]]
  // CHECK: vector.print %[[LOADED]]
  gpu.func @printed(%a: memref<2048xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0] : memref<2048xf32>, vector<2048xf32>
    %e = math.exp %x : vector<2048xf32>
    %y = arith.negf %e fastmath<fast> : vector<2048xf32>
    vector.print %y : vector<2048xf32>
    gpu.return
  }

  // CHECK-LABEL: @scanned
  // CHECK-NOT: vector.scan
  // CHECK-NOT: vector.contract
  // CHECK-NOT: vector.deinterleave
  gpu.func @scanned(%a: memref<256x256xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0, %c0] : memref<256x256xf32>, vector<256x256xf32>
    %first = arith.constant dense<0.0> : vector<256xf32>
    %sums, %last = vector.scan <add>, %x, %first {inclusive = true, reduction_dim = 1 : i64}
        : vector<256x256xf32>, vector<256xf32>
    %square = vector.contract {
        indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>,
                         affine_map<(i, j, k) -> (i, j)>],
        iterator_types = ["parallel", "parallel", "reduction"]} %sums, %sums, %x
        : vector<256x256xf32>, vector<256x256xf32> into vector<256x256xf32>
    %even, %odd = vector.deinterleave %square : vector<256x256xf32> -> vector<256x128xf32>
    vector.store %odd, %a[%c0, %c0] : memref<256x256xf32>, vector<256x128xf32>
    gpu.return
  }
}
