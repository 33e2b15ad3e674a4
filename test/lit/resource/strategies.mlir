// An illegal plain index gives right answers on lavapipe and passes spirv-val, so this looks at the
// IR and at the SPIR-V that each target gets.

// DEFINE: %{dynamic} = vulkan1.2,maxPerStageDescriptorStorageBuffers=16,+shaderStorageBufferArrayDynamicIndexing
// DEFINE: %{ballot} = %{dynamic},+subgroupBallot,minSubgroupSize=4
// DEFINE: %{none} = vulkan1.0,maxPerStageDescriptorStorageBuffers=16
// DEFINE: %{asm} = tuff-opt %s --emit=spirv-asm --validate

// RUN: %{asm} --kernel=divergent | FileCheck %s --check-prefix=NATIVE
// RUN: %{asm} --kernel=divergent --target=%{ballot} | FileCheck %s --check-prefix=WATERFALL --implicit-check-not=' NonUniform'
// RUN: %{asm} --kernel=divergent --target=%{dynamic} | FileCheck %s --check-prefix=COUNTED --implicit-check-not=NonUniform
// RUN: %{asm} --kernel=divergent --target=%{dynamic},+subgroupBallot | FileCheck %s --check-prefix=COUNTED --implicit-check-not=NonUniform
// RUN: %{asm} --kernel=divergent --target=%{none} | FileCheck %s --check-prefix=SWITCH --implicit-check-not=Indexing
// RUN: %{asm} --kernel=uniform --target=%{none} | FileCheck %s --check-prefix=SWITCH --implicit-check-not=Indexing
// RUN: %{asm} --kernel=uniform | FileCheck %s --check-prefix=PLAIN
// RUN: %{asm} --kernel=uniform --lower-nonuniform-access=strategy=switch | FileCheck %s --check-prefix=PLAIN
// RUN: %{asm} --kernel=by_subgroup --target=%{ballot} | FileCheck %s --check-prefix=PLAIN
// RUN: %{asm} --kernel=by_subgroup --target=%{dynamic} | FileCheck %s --check-prefix=COUNTED
// RUN: %{asm} --kernel=constant --target=%{none} | FileCheck %s --check-prefix=CONSTANT --implicit-check-not=Indexing --implicit-check-not=OpSwitch
// RUN: %{asm} --kernel=divergent --lower-nonuniform-access=strategy=waterfall | FileCheck %s --check-prefix=WATERFALL
// RUN: %{asm} --kernel=divergent --lower-nonuniform-access=strategy=counted | FileCheck %s --check-prefix=COUNTED
// RUN: %{asm} --kernel=divergent --lower-nonuniform-access=strategy=switch | FileCheck %s --check-prefix=SWITCH
// RUN: not tuff-opt %s --target=%{dynamic} --lower-nonuniform-access=strategy=native 2>&1 | FileCheck %s --check-prefix=NO-NATIVE
// RUN: not tuff-opt %s --target=%{dynamic} --lower-nonuniform-access=strategy=waterfall 2>&1 | FileCheck %s --check-prefix=NO-BALLOT
// RUN: not tuff-opt %s --lower-nonuniform-access=strategy=fast 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// NATIVE-DAG: OpCapability StorageBufferArrayNonUniformIndexing
// NATIVE-DAG: OpCapability ShaderNonUniform
// NATIVE:     OpDecorate [[POINTER:%[0-9]+]] NonUniform
// NATIVE:     [[POINTER]] = OpAccessChain
// NATIVE:     OpLoad %float [[POINTER]]

// The chain is built inside the `if`, and the latch is the only way out.
// WATERFALL:      OpCapability StorageBufferArrayDynamicIndexing
// WATERFALL:      OpLoopMerge [[MERGE:%[0-9]+]] [[LATCH:%[0-9]+]]
// WATERFALL:      [[FIRST:%[0-9]+]] = OpGroupNonUniformBroadcastFirst %uint %uint_3 [[OWN:%[0-9]+]]
// WATERFALL-NEXT: [[HIT:%[0-9]+]] = OpIEqual %bool [[FIRST]] [[OWN]]
// WATERFALL-NEXT: OpSelectionMerge
// WATERFALL-NEXT: OpBranchConditional [[HIT]]
// WATERFALL-NEXT: OpLabel
// WATERFALL-NEXT: [[POINTER:%[0-9]+]] = OpAccessChain %{{[^ ]+}} %{{[^ ]+}} [[FIRST]]
// WATERFALL-NEXT: OpLoad %float [[POINTER]]
// WATERFALL-NOT:  [[MERGE]]
// WATERFALL:      [[LATCH]] = OpLabel
// WATERFALL-NEXT: OpBranchConditional %{{[0-9]+}} %{{[0-9]+}} [[MERGE]]

// COUNTED:      [[K:%[0-9]+]] = OpPhi %uint %uint_0
// COUNTED:      OpSLessThan %bool [[K]] %uint_3
// COUNTED:      OpIEqual %bool [[K]]
// COUNTED:      [[POINTER:%[0-9]+]] = OpAccessChain %{{[^ ]+}} %{{[^ ]+}} [[K]]
// COUNTED-NEXT: OpLoad %float [[POINTER]]

// SWITCH: OpSwitch %{{[0-9]+}} %{{[0-9]+}} 0 %{{[0-9]+}} 1 %{{[0-9]+}}
// SWITCH: OpAccessChain %{{[^ ]+}} [[TABLE:%[0-9]+]] %uint_2
// SWITCH: OpAccessChain %{{[^ ]+}} [[TABLE]] %uint_0
// SWITCH: OpAccessChain %{{[^ ]+}} [[TABLE]] %uint_1

// PLAIN:     OpCapability StorageBufferArrayDynamicIndexing
// PLAIN-NOT: {{NonUniformIndexing| NonUniform|OpSwitch|OpLoopMerge}}
// PLAIN:     OpFunctionEnd

// CONSTANT: OpAccessChain %{{[^ ]+}} %{{[0-9]+}} %uint_2 %uint_0

// NO-NATIVE: strategies.mlir:{{.*}}error: {{.*}}needs shaderStorageBufferArrayNonUniformIndexing
// NO-BALLOT: strategies.mlir:{{.*}}error: {{.*}}needs subgroupBallot
// UNKNOWN:   error: unknown strategy 'fast'

!tables = memref<3xmemref<64xf32>>

gpu.module @kernels {
  func.func @copy(%tables: !tables, %t: index, %out: memref<64xf32>) {
    %i = gpu.thread_id x
    %table = memref.load %tables[%t] : !tables
    %value = memref.load %table[%i] : memref<64xf32>
    memref.store %value, %out[%i] : memref<64xf32>
    return
  }
  gpu.func @divergent(%tables: !tables, %out: memref<64xf32>) kernel attributes {known_block_size = array<i32: 3, 1, 1>} {
    %t = gpu.thread_id x
    func.call @copy(%tables, %t, %out) : (!tables, index, memref<64xf32>) -> ()
    gpu.return
  }
  gpu.func @uniform(%tables: !tables, %out: memref<64xf32>, %t: index) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    func.call @copy(%tables, %t, %out) : (!tables, index, memref<64xf32>) -> ()
    gpu.return
  }
  gpu.func @constant(%tables: !tables, %out: memref<64xf32>) kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
    %t = arith.constant 2 : index
    func.call @copy(%tables, %t, %out) : (!tables, index, memref<64xf32>) -> ()
    gpu.return
  }
  gpu.func @by_subgroup(%tables: !tables, %out: memref<64xf32>) kernel attributes {known_block_size = array<i32: 12, 1, 1>} {
    %t = gpu.subgroup_id : index
    func.call @copy(%tables, %t, %out) : (!tables, index, memref<64xf32>) -> ()
    gpu.return
  }
}
