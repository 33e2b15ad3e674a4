// A pointer to a struct is a memref's bytes, in the layout that the compiler gives the struct.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run --check %s | FileCheck %s

!particle = !spirv.struct<(vector<3xi32>, i32)>
!swarm = !spirv.ptr<!spirv.struct<(i32, !spirv.rtarray<!particle>)>, StorageBuffer>
!steps = !spirv.ptr<!spirv.array<2 x !spirv.struct<(i32, vector<2xi32>)>>, StorageBuffer>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    spirv.GlobalVariable @staged : !spirv.ptr<!spirv.array<2 x !particle>, Workgroup>

    gpu.func @move(%swarm: !swarm, %steps: !steps) kernel {
      %first = spirv.Constant 0 : i32
      %second = spirv.Constant 1 : i32
      %thread = gpu.thread_id x
      %id = arith.index_cast %thread : index to i32
      %step_at = spirv.AccessChain %steps[%id, %second, %second] : !steps, i32, i32, i32 -> !spirv.ptr<i32, StorageBuffer>
      %step = spirv.Load "StorageBuffer" %step_at : i32

      %at = spirv.AccessChain %swarm[%second, %id] : !swarm, i32, i32 -> !spirv.ptr<!particle, StorageBuffer>
      %particle = spirv.Load "StorageBuffer" %at : !particle
      %mass = spirv.CompositeExtract %particle[1 : i32] : !particle
      %moved = spirv.CompositeInsert %step, %particle[0 : i32, 2 : i32] : i32 into !particle
      %local = spirv.Variable init(%moved) : !spirv.ptr<!particle, Function>
      %kept = spirv.Load "Function" %local : !particle

      // The two threads swap their particles.
      %other = spirv.ISub %second, %id : i32
      %staged = spirv.mlir.addressof @staged : !spirv.ptr<!spirv.array<2 x !particle>, Workgroup>
      %mine = spirv.AccessChain %staged[%id] : !spirv.ptr<!spirv.array<2 x !particle>, Workgroup>, i32 -> !spirv.ptr<!particle, Workgroup>
      %theirs = spirv.AccessChain %staged[%other] : !spirv.ptr<!spirv.array<2 x !particle>, Workgroup>, i32 -> !spirv.ptr<!particle, Workgroup>
      spirv.Store "Workgroup" %mine, %kept : !particle
      gpu.barrier
      %swapped = spirv.Load "Workgroup" %theirs : !particle
      spirv.Store "StorageBuffer" %at, %swapped : !particle

      %total_at = spirv.AccessChain %swarm[%first] : !swarm, i32 -> !spirv.ptr<i32, StorageBuffer>
      %before = spirv.AtomicIAdd <Device> <None> %total_at, %mass : !spirv.ptr<i32, StorageBuffer>
      gpu.return
    }
  }

  memref.global "private" @words : memref<12xi32> = dense<[0, -1, -1, -1, 1, 2, 3, 10, 4, 5, 6, 20]>
  memref.global "private" @near : memref<4xi32> = dense<[0, -1, 0, 7]>
  memref.global "private" @far : memref<4xi32> = dense<[0, -1, 0, 9]>
  func.func private @tuffPointer(memref<12xi32>) -> !swarm
  func.func private @tuffPointer_steps(memref<4xi32>, memref<4xi32>) -> !steps

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %words = memref.get_global @words : memref<12xi32>
    %near = memref.get_global @near : memref<4xi32>
    %far = memref.get_global @far : memref<4xi32>
    %swarm = func.call @tuffPointer(%words) : (memref<12xi32>) -> !swarm
    %steps = func.call @tuffPointer_steps(%near, %far) : (memref<4xi32>, memref<4xi32>) -> !steps
    gpu.launch_func @kernels::@move blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%swarm : !swarm, %steps : !steps)
    // CHECK: ( 30, -1, -1, -1, 4, 5, 9, 20, 1, 2, 7, 10 )
    %all = vector.load %words[%c0] : memref<12xi32>, vector<12xi32>
    vector.print %all : vector<12xi32>
    return
  }
}
