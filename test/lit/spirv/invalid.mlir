// RUN: tuff-opt %s --split-input-file --verify-diagnostics -o %t

func.func @member(%p: !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, %i: i32) {
  // expected-error @below {{a struct takes an i32 spirv.Constant}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.struct<(f32, i32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  return
}

// -----
func.func @result(%p: !spirv.ptr<!spirv.array<4 x f32>, Function>, %i: i32) {
  // expected-error @below {{result must be !spirv.ptr<f32, Function>}}
  %0 = spirv.AccessChain %p[%i] : !spirv.ptr<!spirv.array<4 x f32>, Function>, i32 -> !spirv.ptr<i32, Function>
  return
}

// -----
func.func @read_only(%p: !spirv.ptr<f32, PushConstant>, %x: f32) {
  // expected-error @below {{cannot write to PushConstant memory}}
  spirv.Store "PushConstant" %p, %x : f32
  return
}

// -----
func.func @unknown() {
  // expected-error @below {{names @nowhere, which is not a spirv.GlobalVariable}}
  %0 = spirv.mlir.addressof @nowhere : !spirv.ptr<f32, Private>
  return
}

// -----
func.func @atomic(%p: !spirv.ptr<f32, Workgroup>, %x: f32) {
  // expected-error @below {{cannot work on f32}}
  %0 = spirv.AtomicIAdd <Workgroup> <None> %p, %x : !spirv.ptr<f32, Workgroup>
  return
}

// -----
func.func @order() {
  // expected-error @below {{needs one memory order and at least one kind of memory}}
  spirv.ControlBarrier <Workgroup>, <Workgroup>, <AcquireRelease>
  return
}

// -----
func.func @sizes(%x: f32) {
  // expected-error @below {{two different types of one size}}
  %0 = spirv.Bitcast %x : f32 to i64
  return
}

// -----
!image = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
func.func @storage(%image: !image, %at: vector<2xi32>) {
  // expected-error @below {{needs an image that is NoSampler}}
  %0 = spirv.ImageRead %image, %at : !image, vector<2xi32> -> vector<4xf32>
  return
}

// -----
!image = !spirv.image<f32, Dim3D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
func.func @volume(%image: !image, %at: vector<3xi32>) {
  // expected-error @below {{takes only Dim2D}}
  %0 = spirv.ImageRead %image, %at : !image, vector<3xi32> -> vector<4xf32>
  return
}
