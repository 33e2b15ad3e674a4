// Each limit of a target is refused by name, with the numbers.
// RUN: tuff-opt --decorate-layout --target=vulkan1.0,maxPerStageDescriptorSamplers=2 --split-input-file --verify-diagnostics %s

gpu.module @kernels {
  // expected-error @below {{needs 5 storage buffers, but the target's maxPerStageDescriptorStorageBuffers is 4}}
  gpu.func @k(%a: memref<f32>, %b: memref<f32>, %c: memref<f32>, %d: memref<f32>, %e: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.copy %a, %b : memref<f32> to memref<f32>
    memref.copy %a, %c : memref<f32> to memref<f32>
    memref.copy %a, %d : memref<f32> to memref<f32>
    memref.copy %a, %e : memref<f32> to memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs 5 storage buffers, with those for its constants or messages}}
  gpu.func @k(%table: memref<4xmemref<f32>>, %i: index, %x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %buffer = memref.load %table[%i] : memref<4xmemref<f32>>
    memref.store %x, %buffer[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has argument 0 in set 4, but the target's maxBoundDescriptorSets is 4}}
  gpu.func @k(%a: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(4, 0)>}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs 134217732 bytes in one storage buffer, but the target's maxStorageBufferRange is 134217728}}
  gpu.func @k(%a: memref<33554433xf32>, %i: index, %x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    memref.store %x, %a[%i] : memref<33554433xf32>
    gpu.return
  }
}

// -----

!block = !spirv.ptr<!spirv.struct<(f32, !spirv.array<1024 x f32>)>, Uniform>
gpu.module @kernels {
  // expected-error @below {{needs 16400 bytes in one uniform buffer, but the target's maxUniformBufferRange is 16384}}
  gpu.func @k(%p: !block) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = spirv.Constant 0 : i32
    %first = spirv.AccessChain %p[%zero] : !block, i32 -> !spirv.ptr<f32, Uniform>
    %x = spirv.Load "Uniform" %first : f32
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

// -----

!blocks = !spirv.ptr<!spirv.array<13 x !spirv.struct<(f32)>>, Uniform>
gpu.module @kernels {
  // expected-error @below {{needs 13 uniform buffers, but the target's maxPerStageDescriptorUniformBuffers is 12}}
  gpu.func @k(%p: !blocks) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = spirv.Constant 0 : i32
    %first = spirv.AccessChain %p[%zero, %zero] : !blocks, i32, i32 -> !spirv.ptr<f32, Uniform>
    %x = spirv.Load "Uniform" %first : f32
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

// -----

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
gpu.module @kernels {
  // expected-error @below {{needs 17 sampled images, but the target's maxPerStageDescriptorSampledImages is 16}}
  gpu.func @k(%p: !spirv.ptr<!spirv.array<17 x !texture>, UniformConstant>, %at: vector<2xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : i32
    %first = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.array<17 x !texture>, UniformConstant>, i32 -> !spirv.ptr<!texture, UniformConstant>
    %image = spirv.Load "UniformConstant" %first : !texture
    %texel = spirv.ImageFetch %image, %at : !texture, vector<2xi32> -> vector<4xf32>
    %x = vector.extract %texel[0] : f32 from vector<4xf32>
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

// -----

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!both = !spirv.sampled_image<!texture>
gpu.module @kernels {
  // expected-error @below {{needs 3 samplers, but the target's maxPerStageDescriptorSamplers is 2}}
  gpu.func @k(%p: !spirv.ptr<!spirv.array<3 x !both>, UniformConstant>, %at: vector<2xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : i32
    %first = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.array<3 x !both>, UniformConstant>, i32 -> !spirv.ptr<!both, UniformConstant>
    %image = spirv.Load "UniformConstant" %first : !both
    %alone = spirv.Image %image : !both
    %texel = spirv.ImageFetch %alone, %at : !texture, vector<2xi32> -> vector<4xf32>
    %x = vector.extract %texel[0] : f32 from vector<4xf32>
    gpu.printf "%f", %x : f32
    gpu.return
  }
}

// -----

!canvas = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
gpu.module @kernels {
  // expected-error @below {{needs 5 storage images, but the target's maxPerStageDescriptorStorageImages is 4}}
  gpu.func @k(%p: !spirv.ptr<!spirv.array<5 x !canvas>, UniformConstant>, %at: vector<2xi32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = arith.constant 0 : i32
    %first = spirv.AccessChain %p[%zero] : !spirv.ptr<!spirv.array<5 x !canvas>, UniformConstant>, i32 -> !spirv.ptr<!canvas, UniformConstant>
    %image = spirv.Load "UniformConstant" %first : !canvas
    %texel = spirv.ImageRead %image, %at : !canvas, vector<2xi32> -> vector<4xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  spirv.GlobalVariable @tile : !spirv.ptr<!spirv.array<4096 x f32>, Workgroup>
  // expected-error @below {{needs 16388 bytes of workgroup memory, but the target's maxComputeSharedMemorySize is 16384}}
  gpu.func @k(%i: index, %x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %tile = spirv.mlir.addressof @tile : !spirv.ptr<!spirv.array<4096 x f32>, Workgroup>
    %zero = arith.constant 0 : i32
    %first = spirv.AccessChain %tile[%zero] : !spirv.ptr<!spirv.array<4096 x f32>, Workgroup>, i32 -> !spirv.ptr<f32, Workgroup>
    spirv.Store "Workgroup" %first, %x : f32
    %more = memref.alloc() : memref<1xf32, 3>
    %old = memref.atomic_rmw addf %x, %more[%i] : (f32, memref<1xf32, 3>) -> f32
    gpu.return
  }
}
