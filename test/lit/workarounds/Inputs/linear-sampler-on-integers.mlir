// A separate linear sampler, with an image that cannot be blended.

!image = !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!pair = !spirv.sampled_image<!image>

memref.global "private" @texels : memref<2x2xi32> = dense<[[1, 2], [3, 4]]>
func.func private @tuffCreateImage(memref<2x2xi32>) -> !image
func.func private @tuffCreateSampler(i1) -> !tuff.sampler

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %texels = memref.get_global @texels : memref<2x2xi32>
  %out = memref.alloc() : memref<1xi32>
  %linear = arith.constant true
  %image = call @tuffCreateImage(%texels) : (memref<2x2xi32>) -> !image
  %sampler = call @tuffCreateSampler(%linear) : (i1) -> !tuff.sampler
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %pair = "spirv.SampledImage"(%image, %sampler) : (!image, !tuff.sampler) -> !pair
    %at = arith.constant dense<0.25> : vector<2xf32>
    %level = arith.constant 0.0 : f32
    %texel = spirv.ImageSampleExplicitLod %pair, %at ["Lod"], %level
        : !pair, vector<2xf32>, f32 -> vector<4xi32>
    %red = vector.extract %texel[0] : i32 from vector<4xi32>
    memref.store %red, %out[%c0] : memref<1xi32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %out_all : vector<1xi32>
  return
}
