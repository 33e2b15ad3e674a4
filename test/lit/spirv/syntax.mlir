// Each op of the spirv dialect reads back, from our text and from upstream's, in both forms.
// RUN: mlir-opt %s -o %t
// RUN: tuff-opt %s | mlir-opt | diff %t -
// RUN: tuff-opt %t --mlir-print-op-generic | mlir-opt | diff %t -
// RUN: mlir-opt %s --mlir-print-op-generic | tuff-opt | mlir-opt | diff %t -
// REQUIRES: mlir-opt

gpu.module @m {
  spirv.GlobalVariable @a bind(0, 1) {non_writable} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
  spirv.SpecConstant @s spec_id(3) = 0 : i32
  spirv.SpecConstant @t spec_id(4) = true
  spirv.GlobalVariable @c initializer(@s) : !spirv.ptr<i32, Private>
  gpu.func @k(%im: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, %co: vector<2xi32>, %q: !spirv.ptr<i32, Workgroup>, %v4: vector<4xi8>) kernel {
    %p = spirv.mlir.addressof @a : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>
    %z = spirv.Constant 0 : i32
    %s = spirv.mlir.referenceof @s : i32
    %e = spirv.AccessChain %p[%z, %s] {non_uniform} : !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32, stride=4> [0]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %l = spirv.Load "StorageBuffer" %e ["Aligned|Volatile", 4] {x} : f32
    spirv.Store "StorageBuffer" %e, %l ["Volatile"] : f32
    %v = spirv.Variable init(%z) : !spirv.ptr<i32, Function>
    %f = spirv.ImageFetch %im, %co : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32> -> vector<4xf32>
    %x = spirv.CompositeExtract %f[1 : i32] : vector<4xf32>
    %y = spirv.CompositeInsert %x, %f[1 : i32] : f32 into vector<4xf32>
    %c = spirv.AtomicCompareExchange <Device> <None> <None> %q, %z, %z : !spirv.ptr<i32, Workgroup>
    %d = spirv.AtomicIAdd <Device> <AcquireRelease|WorkgroupMemory> %q, %z : !spirv.ptr<i32, Workgroup>
    %g = spirv.GL.Pow %x, %x : f32
    %g1 = spirv.GL.Fma %x, %x, %x : f32
    %h = spirv.GL.Ldexp %x : f32, %z : i32 -> f32
    %i = spirv.GL.UnpackHalf2x16 %z : i32 -> vector<2xf32>
    %j = spirv.SDot %v4, %v4 : vector<4xi8> -> i32
    %n = spirv.BitCount %z : i32
    %w = spirv.FAdd %x, %x : f32
    %bi = spirv.Bitcast %z : i32 to f32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    gpu.return
  }
}
