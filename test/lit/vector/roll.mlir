// RUN: tuff-opt %s --roll-wide-vectors | FileCheck %s

// The size of the SPIR-V does not follow the number of lanes.
// RUN: tuff-opt %s --emit=spirv --kernel=lanewise --validate -o %t.spv
// RUN: find %t.spv -size -8k | count 1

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

  // An op with no formula loads what a formula has computed.
  // CHECK-LABEL: @sliced
  // CHECK: scf.for
  // CHECK: scf.for
  // CHECK:   %[[Y:.*]] = math.tanh %{{.*}} : f32
  // CHECK:   memref.store %[[Y]], %[[ARRAY:.*]][
  // CHECK: %[[LOADED:.*]] = vector.load %[[ARRAY]]
  // CHECK: vector.extract_strided_slice %[[LOADED]]
  gpu.func @sliced(%a: memref<2048xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0] : memref<2048xf32>, vector<2048xf32>
    %y = math.tanh %x : vector<2048xf32>
    %part = vector.extract_strided_slice %y {offsets = [5], sizes = [4], strides = [1]}
        : vector<2048xf32> to vector<4xf32>
    vector.store %part, %a[%c0] : memref<2048xf32>, vector<4xf32>
    gpu.return
  }

  // An op with no formula keeps its vectors, and its result goes to an array.
  // CHECK-LABEL: @shuffled
  // CHECK: %[[PAIRS:.*]] = vector.interleave
  // CHECK: vector.store %[[PAIRS]], %[[ARRAY:.*]][
  // CHECK: scf.for
  // CHECK:   memref.load %[[ARRAY]]
  // CHECK:   arith.negf %{{.*}} : f32
  gpu.func @shuffled(%a: memref<2048xf32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %c0 = arith.constant 0 : index
    %x = vector.load %a[%c0] : memref<2048xf32>, vector<1024xf32>
    %pairs = vector.interleave %x, %x : vector<1024xf32> -> vector<2048xf32>
    %y = arith.negf %pairs : vector<2048xf32>
    vector.store %y, %a[%c0] : memref<2048xf32>, vector<2048xf32>
    gpu.return
  }
}
