// Structs in a storage buffer (std430) and a uniform buffer (std140), copied whole through
// a variable. Upstream cannot run spirv ops on a CPU, so the output is worked out here:
// each word of both buffers starts as its own number, a particle is 8 words from word 4, and the
// second wind is word 8. The two particles change places, and gain that wind in their mass.
!particle = !spirv.struct<(vector<3xf32>, f32, !spirv.array<2 x f32>)>
!cloud = !spirv.ptr<!spirv.struct<(f32, !spirv.rtarray<!particle>)>, StorageBuffer>
!weather = !spirv.ptr<!spirv.struct<(f32, !spirv.array<2 x f32>)>, Uniform>

module attributes {gpu.container_module} {
  func.func private @tuffPointerToCloud(memref<20xf32>) -> !cloud
  func.func private @tuffPointerToWeather(memref<20xf32>) -> !weather

  gpu.module @kernels {
    gpu.func @swap(%cloud: !cloud, %weather: !weather) kernel {
      %one = spirv.Constant 1 : i32
      %tx = gpu.thread_id x
      %i = arith.index_cast %tx : index to i32
      %other = arith.subi %one, %i : i32
      %kept = spirv.Variable : !spirv.ptr<!particle, Function>
      %home = spirv.AccessChain %cloud[%one, %i] : !cloud, i32, i32 -> !spirv.ptr<!particle, StorageBuffer>
      %theirs = spirv.AccessChain %cloud[%one, %other] : !cloud, i32, i32 -> !spirv.ptr<!particle, StorageBuffer>
      %second = spirv.AccessChain %weather[%one, %one] : !weather, i32, i32 -> !spirv.ptr<f32, Uniform>
      %leaving = spirv.Load "StorageBuffer" %theirs : !particle
      spirv.Store "Function" %kept, %leaving : !particle
      gpu.barrier
      %arriving = spirv.Load "Function" %kept : !particle
      %wind = spirv.Load "Uniform" %second : f32
      %mass = spirv.CompositeExtract %arriving[1 : i32] : !particle
      %heavier = arith.addf %mass, %wind : f32
      %changed = spirv.CompositeInsert %heavier, %arriving[1 : i32] : f32 into !particle
      spirv.Store "StorageBuffer" %home, %changed : !particle
      gpu.return
    }
  }

  func.func @numbered_words() -> memref<20xf32> {
    %words = memref.alloc() : memref<20xf32>
    affine.for %i = 0 to 20 {
      %number = arith.index_cast %i : index to i32
      %word = arith.sitofp %number : i32 to f32
      memref.store %word, %words[%i] : memref<20xf32>
    }
    return %words : memref<20xf32>
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %cloud_words = call @numbered_words() : () -> memref<20xf32>
    %weather_words = call @numbered_words() : () -> memref<20xf32>
    %cloud = call @tuffPointerToCloud(%cloud_words) : (memref<20xf32>) -> !cloud
    %weather = call @tuffPointerToWeather(%weather_words) : (memref<20xf32>) -> !weather
    gpu.launch_func @kernels::@swap blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%cloud : !cloud, %weather : !weather)
    %words = vector.load %cloud_words[%c0] : memref<20xf32>, vector<20xf32>
    vector.print %words : vector<20xf32>
    return
  }
}
