// Samples an array of textures. Neighbouring threads take different textures and different
// samplers; nothing here has to say so. Texel (y, x) of texture t is 100 t + 10 y + 4 x.
!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!textures = !spirv.ptr<!spirv.array<4 x !texture>, UniformConstant>
!samplers = !spirv.ptr<!spirv.array<2 x !tuff.sampler>, UniformConstant>

func.func private @tuffCreateImage(memref<2x2xf32>) -> !texture
func.func private @tuffCreateSampler(i1) -> !tuff.sampler
func.func private @tuffPointerToTextures(!texture, !texture, !texture, !texture) -> !textures
func.func private @tuffPointerToSamplers(!tuff.sampler, !tuff.sampler) -> !samplers

func.func @texture(%t: f32) -> !texture {
  %hundred = arith.constant 100.0 : f32
  %pattern = arith.constant dense<[[0.0, 4.0], [10.0, 14.0]]> : vector<2x2xf32>
  %base = arith.mulf %t, %hundred : f32
  %bases = vector.broadcast %base : f32 to vector<2x2xf32>
  %values = arith.addf %bases, %pattern : vector<2x2xf32>
  %c0 = arith.constant 0 : index
  %texels = memref.alloca() : memref<2x2xf32>
  vector.transfer_write %values, %texels[%c0, %c0] : vector<2x2xf32>, memref<2x2xf32>
  %image = call @tuffCreateImage(%texels) : (memref<2x2xf32>) -> !texture
  return %image : !texture
}

// The thread at (x, y, z) samples row z of texture x through sampler y.
func.func @sample(%textures: !textures, %samplers: !samplers, %out: memref<2x2x4xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%sx = %c4, %sy = %c2, %sz = %c2) {
    %t = arith.index_cast %x : index to i32
    %s = arith.index_cast %y : index to i32
    %texture_at = spirv.AccessChain %textures[%t] : !textures, i32 -> !spirv.ptr<!texture, UniformConstant>
    %sampler_at = spirv.AccessChain %samplers[%s] : !samplers, i32 -> !spirv.ptr<!tuff.sampler, UniformConstant>
    %texture = spirv.Load "UniformConstant" %texture_at : !texture
    %sampler = spirv.Load "UniformConstant" %sampler_at : !tuff.sampler
    %pair = "spirv.SampledImage"(%texture, %sampler) : (!texture, !tuff.sampler) -> !spirv.sampled_image<!texture>

    // A quarter of the way from the first texel's centre to the second's.
    %u = arith.constant 0.375 : f32
    %rows = arith.constant dense<[0.25, 0.75]> : vector<2xf32>
    %v = vector.extract %rows[%z] : f32 from vector<2xf32>
    %at = vector.from_elements %u, %v : vector<2xf32>
    %level = arith.constant 0.0 : f32
    %texel = spirv.ImageSampleExplicitLod %pair, %at ["Lod"], %level
        : !spirv.sampled_image<!texture>, vector<2xf32>, f32 -> vector<4xf32>
    %red = vector.extract %texel[0] : f32 from vector<4xf32>
    memref.store %red, %out[%z, %y, %x] : memref<2x2x4xf32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %f0 = arith.constant 0.0 : f32
  %f1 = arith.constant 1.0 : f32
  %f2 = arith.constant 2.0 : f32
  %f3 = arith.constant 3.0 : f32
  %t0 = call @texture(%f0) : (f32) -> !texture
  %t1 = call @texture(%f1) : (f32) -> !texture
  %t2 = call @texture(%f2) : (f32) -> !texture
  %t3 = call @texture(%f3) : (f32) -> !texture
  %textures = call @tuffPointerToTextures(%t0, %t1, %t2, %t3) : (!texture, !texture, !texture, !texture) -> !textures
  %false = arith.constant false
  %true = arith.constant true
  %nearest = call @tuffCreateSampler(%false) : (i1) -> !tuff.sampler
  %linear = call @tuffCreateSampler(%true) : (i1) -> !tuff.sampler
  %samplers = call @tuffPointerToSamplers(%nearest, %linear) : (!tuff.sampler, !tuff.sampler) -> !samplers

  %out = memref.alloc() : memref<2x2x4xf32>
  call @sample(%textures, %samplers, %out) : (!textures, !samplers, memref<2x2x4xf32>) -> ()
  %c0 = arith.constant 0 : index
  %all = vector.transfer_read %out[%c0, %c0, %c0], %f0 : memref<2x2x4xf32>, vector<2x2x4xf32>
  vector.print %all : vector<2x2x4xf32>
  return
}
