// Images and samplers bind in order with the buffers: by value, by pointer and in arrays.
// RUN: tuff-opt --assign-bindings %s | FileCheck %s
// RUN: tuff-opt --emit=spirv --validate %s -o %t

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!canvas = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>
!textures = !spirv.ptr<!spirv.array<3 x !texture>, UniformConstant>

gpu.module @kernels {
  // CHECK: @arg0 bind(0, 0) : !spirv.ptr<!spirv.array<2 x !spirv.image<{{.*}}>>, UniformConstant>
  // CHECK: @arg1 bind(0, 1) : !spirv.ptr<!spirv.array<3 x !spirv.image<{{.*}}>>, UniformConstant>
  // CHECK: @arg3 bind(0, 2) {non_readable} : !spirv.ptr<!spirv.image<{{.*}}>, UniformConstant>
  // CHECK: gpu.func @paint{{.*}}@arg1, tuff.reads}{{.*}}@arg3, tuff.writes}
  // CHECK-NOT: %arg
  gpu.func @paint(%pair: !spirv.array<2 x !texture>, %three: !textures, %at: vector<2xi32>,
                  %canvas: !canvas) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %two = arith.constant 2 : i32
    %second = spirv.CompositeExtract %pair[1 : i32] : !spirv.array<2 x !texture>
    %pointer = spirv.AccessChain %three[%two] : !textures, i32 -> !spirv.ptr<!texture, UniformConstant>
    %third = spirv.Load "UniformConstant" %pointer : !texture
    %x = spirv.ImageFetch %second, %at : !texture, vector<2xi32> -> vector<4xf32>
    %y = spirv.ImageFetch %third, %at : !texture, vector<2xi32> -> vector<4xf32>
    %sum = arith.addf %x, %y : vector<4xf32>
    spirv.ImageWrite %canvas, %at, %sum : !canvas, vector<2xi32>, vector<4xf32>
    gpu.return
  }
}
