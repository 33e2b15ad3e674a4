// DEFINE: %{asm} = tuff-opt %s --emit=spirv-asm --validate
// RUN: %{asm} --kernel=floats --target=vulkan1.0 | FileCheck %s --check-prefixes=FLOATS,OLD --implicit-check-not=OpCapability --implicit-check-not=OpExtension --implicit-check-not=OpName
// RUN: %{asm} --kernel=floats --target=vulkan1.3,+shaderSignedZeroInfNanPreserveFloat32 | FileCheck %s --check-prefixes=FLOATS,NEW
// RUN: %{asm} --kernel=floats --fast-math | FileCheck %s --check-prefix=FAST --implicit-check-not=NoContraction --implicit-check-not=Preserve
// RUN: %{asm} --kernel=floats -g | FileCheck %s --check-prefix=DEBUG
// RUN: %{asm} --kernel=barriers | FileCheck %s --check-prefix=BARRIERS

gpu.module @kernels {
  // OLD:    ; Version: 1.0
  // NEW:    ; Version: 1.6
  // FLOATS: OpCapability Shader
  // OLD:    OpEntryPoint GLCompute %{{[0-9]+}} "floats" %gl_LocalInvocationID{{$}}
  // NEW:    OpEntryPoint GLCompute %{{[0-9]+}} "floats" %{{[^ ]+}} %{{[^ ]+$}}
  // FLOATS: LocalSize 8 4 2
  // NEW:    SignedZeroInfNanPreserve 32
  // FLOATS: OpSourceExtension "tuff
  // OLD:    BufferBlock
  // FLOATS: OpDecorate [[STRICT:%[0-9]+]] NoContraction
  // FLOATS-NOT: NoContraction
  // FLOATS: [[STRICT]] = OpFMul
  // FLOATS: OpFAdd
  // FAST:   OpFMul

  // DEBUG: [[FILE:%[0-9]+]] = OpString "{{.*}}emit.mlir"
  // DEBUG: OpSource Unknown 0 [[FILE]]
  // DEBUG: [[FRONT:%[0-9]+]] = OpString "front.dsl"
  // DEBUG: OpName %square "square"
  // DEBUG: OpLine [[FILE]] [[#@LINE+7]]
  // DEBUG-NEXT: %square = OpFMul
  // DEBUG-NEXT: OpLine [[FRONT]] 12 3
  // DEBUG-NEXT: OpFAdd
  gpu.func @floats(%data: memref<8xf32>) kernel attributes {known_block_size = array<i32: 8, 4, 2>, known_grid_size = array<i32: 1, 1, 1>} {
    %i = gpu.thread_id x
    %x = memref.load %data[%i] : memref<8xf32>
    %square = arith.mulf %x, %x : f32
    %sum = arith.addf %square, %x fastmath<contract> : f32 loc("front.dsl":12:3)
    memref.store %sum, %data[%i] : memref<8xf32>
    gpu.return
  }

  // Only a barrier that a write to a buffer may come before fences buffers.
  // BARRIERS: OpControlBarrier %uint_2 %uint_2 %uint_264
  // BARRIERS: OpLoopMerge
  // BARRIERS: OpControlBarrier %uint_2 %uint_2 %uint_328
  gpu.func @barriers(%data: memref<?xindex>, %n: index) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
    %c1 = arith.constant 1 : index
    gpu.barrier
    scf.for %i = %c1 to %n step %c1 {
      gpu.barrier
      memref.store %i, %data[%i] : memref<?xindex>
    }
    gpu.return
  }
}
