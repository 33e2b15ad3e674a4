// A parameter of each kind, and names that C would not take. The header must compile as C and C++.
gpu.module @kernels {
  gpu.func @"no arguments */ #error"() kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
  gpu.func @"1st"(%a: i1, %b: i8, %c: i16, %d: i32, %e: i64, %f: index, %g: f16, %h: bf16, %i: f32,
                  %j: f64, %k: vector<4xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
  gpu.func @int(%a: memref<f32>, %b: memref<4x?xvector<2xi8>>,
                %c: memref<?x8xf16, strided<[?, 2], offset: ?>>, %d: memref<3xmemref<?xi32>>,
                %e: !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<f32>)>, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 8, 4, 1>} {
    gpu.return
  }
}
gpu.module @others {
  gpu.func @int(%image: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>,
                %sampler: !tuff.sampler) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}
