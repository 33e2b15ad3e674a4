// RUN: tuff-opt %s --lower-nonuniform-access=strategy=waterfall | FileCheck %s
// RUN: tuff-opt %s --lower-nonuniform-access=strategy=waterfall --emit=spirv --all-kernels --validate -o %t
// RUN: tuff-opt %s --emit=spirv-asm --validate --kernel=uniform_sampler | FileCheck %s --check-prefix=NATIVE
// RUN: tuff-opt %s --lower-nonuniform-access=strategy=waterfall | mlir-opt -o %t
// REQUIRES: mlir-opt

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!textures = !spirv.ptr<!spirv.array<4 x !texture>, UniformConstant>
!sampler = !spirv.struct<tuff.sampler, ()>
!samplers = !spirv.ptr<!spirv.array<4 x !sampler>, UniformConstant>
!tables = memref<4xmemref<64xi32>>
!out = memref<64xvector<4xf32>>

gpu.module @kernels {
  func.func @sample(%textures: !textures, %t: i32, %samplers: !samplers, %s: i32, %out: !out) {
    %texture_at = spirv.AccessChain %textures[%t] : !textures, i32 -> !spirv.ptr<!texture, UniformConstant>
    %sampler_at = spirv.AccessChain %samplers[%s] : !samplers, i32 -> !spirv.ptr<!sampler, UniformConstant>
    %texture = spirv.Load "UniformConstant" %texture_at : !texture
    %sampler = spirv.Load "UniformConstant" %sampler_at : !sampler
    %pair = "spirv.SampledImage"(%texture, %sampler) : (!texture, !sampler) -> !spirv.sampled_image<!texture>
    %at = arith.constant dense<0.5> : vector<2xf32>
    %level = arith.constant 0.0 : f32
    %texel = spirv.ImageSampleExplicitLod %pair, %at ["Lod"], %level : !spirv.sampled_image<!texture>, vector<2xf32>, f32 -> vector<4xf32>
    %i = gpu.thread_id x
    memref.store %texel, %out[%i] : !out
    return
  }

  // CHECK-LABEL: gpu.func @uniform_sampler
  // CHECK:       [[SAMPLER:%.+]] = spirv.Load "UniformConstant" %{{.+}} : !spirv.struct<tuff.sampler, ()>
  // CHECK:       scf.while
  // CHECK-NEXT:    [[FIRST:%.+]] = gpu.subgroup_broadcast
  // CHECK-NEXT:    arith.cmpi eq, [[FIRST]]
  // CHECK-NEXT:    scf.if
  // CHECK-NEXT:      [[AT:%.+]] = spirv.AccessChain %{{.+}}{{\[}}[[FIRST]]]
  // CHECK-NEXT:      [[IMAGE:%.+]] = spirv.Load "UniformConstant" [[AT]]
  // CHECK-NEXT:      "spirv.SampledImage"([[IMAGE]], [[SAMPLER]])
  // CHECK-NEXT:      spirv.ImageSampleExplicitLod

  // NATIVE:      OpCapability SampledImageArrayNonUniformIndexing
  // NATIVE:      OpDecorate [[AT:%[0-9]+]] NonUniform
  // NATIVE:      OpDecorate [[IMAGE:%[0-9]+]] NonUniform
  // NATIVE:      OpDecorate [[PAIR:%[0-9]+]] NonUniform
  // NATIVE-NOT:  NonUniform
  // NATIVE:      [[IMAGE]] = OpLoad %{{[0-9]+}} [[AT]]
  // NATIVE:      [[PAIR]] = OpSampledImage %{{[0-9]+}} [[IMAGE]]
  // NATIVE-NEXT: OpImageSampleExplicitLod %v4float [[PAIR]]
  gpu.func @uniform_sampler(%textures: !textures, %samplers: !samplers, %out: !out, %which: memref<64xi32>, %s: i32)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %t = memref.load %which[%i] : memref<64xi32>
    func.call @sample(%textures, %t, %samplers, %s, %out) : (!textures, i32, !samplers, i32, !out) -> ()
    gpu.return
  }

  // One broadcast and one comparison serve both, and the arithmetic is redone from the first lane.
  // CHECK-LABEL: gpu.func @shared_index
  // CHECK:       scf.while
  // CHECK-NEXT:    [[FIRST:%.+]] = gpu.subgroup_broadcast
  // CHECK-NEXT:    arith.cmpi eq, [[FIRST]]
  // CHECK-NEXT:    scf.if
  // CHECK-NEXT:      [[T:%.+]] = arith.addi [[FIRST]], %c1_i32
  // CHECK-NEXT:      spirv.AccessChain %{{.+}}{{\[}}[[T]]]
  // CHECK-NEXT:      spirv.Load
  // CHECK-NEXT:      [[S:%.+]] = arith.shrui [[FIRST]], %c1_i32
  // CHECK-NEXT:      spirv.AccessChain %{{.+}}{{\[}}[[S]]]
  // CHECK-NOT:   scf.while
  // CHECK:       gpu.return
  gpu.func @shared_index(%textures: !textures, %samplers: !samplers, %out: !out, %which: memref<64xi32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %one = arith.constant 1 : i32
    %i = gpu.thread_id x
    %key = memref.load %which[%i] : memref<64xi32>
    %t = arith.addi %key, %one : i32
    %s = arith.shrui %key, %one : i32
    func.call @sample(%textures, %t, %samplers, %s, %out) : (!textures, i32, !samplers, i32, !out) -> ()
    gpu.return
  }

  // CHECK-LABEL: gpu.func @two_indices
  // CHECK:       scf.while
  // CHECK-NEXT:    gpu.subgroup_broadcast
  // CHECK-NEXT:    arith.cmpi eq
  // CHECK-NEXT:    gpu.subgroup_broadcast
  // CHECK-NEXT:    arith.cmpi eq
  // CHECK-NEXT:    [[BOTH:%.+]] = arith.andi
  // CHECK-NEXT:    scf.if [[BOTH]]
  // CHECK-NOT:   scf.while
  // CHECK:       gpu.return
  gpu.func @two_indices(%textures: !textures, %samplers: !samplers, %out: !out, %which: memref<2x64xi32>)
      kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %t = affine.load %which[0, symbol(%i)] : memref<2x64xi32>
    %s = affine.load %which[1, symbol(%i)] : memref<2x64xi32>
    func.call @sample(%textures, %t, %samplers, %s, %out) : (!textures, i32, !samplers, i32, !out) -> ()
    gpu.return
  }

  // An index that does not change in a loop puts the waterfall around the loop.
  // CHECK-LABEL: gpu.func @invariant
  // CHECK:       scf.while
  // CHECK-NEXT:    [[FIRST:%.+]] = gpu.subgroup_broadcast
  // CHECK:         scf.if
  // CHECK:           scf.for
  // CHECK-NOT:         scf.while
  // CHECK:             spirv.AccessChain %{{.+}}{{\[}}[[FIRST]],
  // CHECK:         scf.condition
  gpu.func @invariant(%tables: !tables, %which: memref<64xi32>, %n: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %i = gpu.thread_id x
    %word = memref.load %which[%i] : memref<64xi32>
    %t = arith.index_cast %word : i32 to index
    %table = memref.load %tables[%t] : !tables
    affine.for %k = 0 to %n {
      %before = memref.atomic_rmw addi %word, %table[%k] : (i32, memref<64xi32>) -> i32
    }
    gpu.return
  }

  // Neighbours share a loop, but a barrier never enters one.
  // CHECK-LABEL: gpu.func @neighbours
  // CHECK:       scf.while
  // CHECK:         scf.if
  // CHECK-NOT:     scf.
  // CHECK:           spirv.Load
  // CHECK-NOT:     scf.
  // CHECK:           spirv.Store
  // CHECK-NOT:     scf.
  // CHECK:           spirv.AtomicIAdd
  // CHECK:       scf.condition
  // CHECK: spirv.ControlBarrier
  // CHECK:       scf.while
  // CHECK:         spirv.Store
  gpu.func @neighbours(%tables: !tables, %which: memref<64xindex>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %c0 = arith.constant 0 : index
    %i = gpu.thread_id x
    %t = memref.load %which[%i] : memref<64xindex>
    %table = memref.load %tables[%t] : !tables
    %old = memref.load %table[%i] : memref<64xi32>
    %new = arith.muli %old, %old : i32
    memref.store %new, %table[%i] : memref<64xi32>
    %before = memref.atomic_rmw addi %new, %table[%c0] : (i32, memref<64xi32>) -> i32
    gpu.barrier
    memref.store %before, %table[%i] : memref<64xi32>
    gpu.return
  }
}
