// Every op of the spirv dialect that tuff shares with upstream.

gpu.module @resources {
  spirv.GlobalVariable @buffer bind(0, 1) : !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<f32, stride=4> [4, NonWritable]), Block>, StorageBuffer>
  spirv.SpecConstant @size spec_id(2) = 64 : i32
  gpu.func @uses() kernel {
    %0 = spirv.mlir.addressof @buffer : !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<f32, stride=4> [4, NonWritable]), Block>, StorageBuffer>
    %1 = spirv.mlir.referenceof @size : i32
    %2 = spirv.Constant 1 : i32
    %3 = spirv.AccessChain %0[%2, %1] : !spirv.ptr<!spirv.struct<(i32 [0], !spirv.rtarray<f32, stride=4> [4, NonWritable]), Block>, StorageBuffer>, i32, i32 -> !spirv.ptr<f32, StorageBuffer>
    %4 = spirv.Load "StorageBuffer" %3 : f32
    %5 = spirv.Variable : !spirv.ptr<f32, Function>
    spirv.Store "Function" %5, %4 : f32
    %6 = spirv.Load "StorageBuffer" %3 ["Volatile|Aligned", 4] : f32
    spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease|WorkgroupMemory>
    spirv.MemoryBarrier <Device>, <AcquireRelease|UniformMemory>
    gpu.return
  }
}

func.func @atomics(%p: !spirv.ptr<i32, Workgroup>, %q: !spirv.ptr<f32, StorageBuffer>, %i: i32, %f: f32) {
  %AtomicIAdd = spirv.AtomicIAdd <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicISub = spirv.AtomicISub <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicAnd = spirv.AtomicAnd <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicOr = spirv.AtomicOr <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicXor = spirv.AtomicXor <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicSMin = spirv.AtomicSMin <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicSMax = spirv.AtomicSMax <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicUMin = spirv.AtomicUMin <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicUMax = spirv.AtomicUMax <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %AtomicExchange = spirv.AtomicExchange <Workgroup> <None> %p, %i : !spirv.ptr<i32, Workgroup>
  %0 = spirv.AtomicCompareExchange <Workgroup> <None> <None> %p, %i, %i : !spirv.ptr<i32, Workgroup>
  %1 = spirv.EXT.AtomicFAdd <Device> <None> %q, %f : !spirv.ptr<f32, StorageBuffer>
  return
}

func.func @composites(%f: f32) {
  %0 = spirv.CompositeConstruct %f, %f : (f32, f32) -> vector<2xf32>
  %1 = spirv.CompositeExtract %0[1 : i32] : vector<2xf32>
  %2 = spirv.CompositeInsert %f, %0[0 : i32] : f32 into vector<2xf32>
  %3 = spirv.Bitcast %0 : vector<2xf32> to i64
  %4 = spirv.GL.PackHalf2x16 %0 : vector<2xf32> -> i32
  %5 = spirv.GL.UnpackHalf2x16 %4 : i32 -> vector<2xf32>
  return
}

func.func @images(%both: !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, %storage: !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, %xy: vector<2xi32>, %uv: vector<2xf32>, %f: f32) {
  %0 = spirv.Image %both : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>
  %1 = spirv.ImageFetch %0, %xy : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>, vector<2xi32> -> vector<4xf32>
  %2 = spirv.ImageSampleExplicitLod %both, %uv ["Lod"], %f : !spirv.sampled_image<!spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>>, vector<2xf32>, f32 -> vector<4xf32>
  %3 = spirv.ImageRead %storage, %xy : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, vector<2xi32> -> vector<4xf32>
  spirv.ImageWrite %storage, %xy, %3 : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>, vector<2xi32>, vector<4xf32>
  %4 = spirv.ImageQuerySize %storage : !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f> -> vector<2xi32>
  return
}

func.func @instructions(%f: f32, %i: i32, %v: vector<4xi8>) {
  %FAdd = spirv.FAdd %f, %f : f32
  %FSub = spirv.FSub %f, %f : f32
  %FMul = spirv.FMul %f, %f : f32
  %FDiv = spirv.FDiv %f, %f : f32
  %FRem = spirv.FRem %f, %f : f32
  %GL_Pow = spirv.GL.Pow %f, %f : f32
  %GL_FMin = spirv.GL.FMin %f, %f : f32
  %GL_FMax = spirv.GL.FMax %f, %f : f32
  %IAdd = spirv.IAdd %i, %i : i32
  %ISub = spirv.ISub %i, %i : i32
  %IMul = spirv.IMul %i, %i : i32
  %SDiv = spirv.SDiv %i, %i : i32
  %UDiv = spirv.UDiv %i, %i : i32
  %SNegate = spirv.SNegate %i : i32
  %BitCount = spirv.BitCount %i : i32
  %BitReverse = spirv.BitReverse %i : i32
  %GL_FindILsb = spirv.GL.FindILsb %i : i32
  %GL_FindUMsb = spirv.GL.FindUMsb %i : i32
  %SDot = spirv.SDot %v, %v : vector<4xi8> -> i32
  %UDot = spirv.UDot %v, %v : vector<4xi8> -> i32
  %GL_Fma = spirv.GL.Fma %f, %f, %f : f32
  %GL_FClamp = spirv.GL.FClamp %f, %f, %f : f32
  %0 = spirv.GL.Ldexp %f : f32, %i : i32 -> f32
  return
}

func.func @unary_instructions(%f: f32) {
  %FNegate = spirv.FNegate %f : f32
  %GL_FAbs = spirv.GL.FAbs %f : f32
  %GL_Floor = spirv.GL.Floor %f : f32
  %GL_Ceil = spirv.GL.Ceil %f : f32
  %GL_Fract = spirv.GL.Fract %f : f32
  %GL_RoundEven = spirv.GL.RoundEven %f : f32
  %GL_Sqrt = spirv.GL.Sqrt %f : f32
  %GL_InverseSqrt = spirv.GL.InverseSqrt %f : f32
  %GL_Exp = spirv.GL.Exp %f : f32
  %GL_Exp2 = spirv.GL.Exp2 %f : f32
  %GL_Log = spirv.GL.Log %f : f32
  %GL_Log2 = spirv.GL.Log2 %f : f32
  %GL_Sin = spirv.GL.Sin %f : f32
  %GL_Cos = spirv.GL.Cos %f : f32
  %GL_Tan = spirv.GL.Tan %f : f32
  %GL_Asin = spirv.GL.Asin %f : f32
  %GL_Acos = spirv.GL.Acos %f : f32
  %GL_Atan = spirv.GL.Atan %f : f32
  %GL_Sinh = spirv.GL.Sinh %f : f32
  %GL_Cosh = spirv.GL.Cosh %f : f32
  %GL_Tanh = spirv.GL.Tanh %f : f32
  return
}
