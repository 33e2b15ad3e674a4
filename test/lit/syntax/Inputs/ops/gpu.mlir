// Every op of the gpu dialect.

module attributes {gpu.container_module} {
  gpu.module @kernels [#spirv.target_env<#spirv.vce<v1.3, [Shader], []>, #spirv.resource_limits<>>] {
    gpu.func @kernel(%m: memref<4xf32> {llvm.noalias}, %f: f32)
        workgroup(%w: memref<8xf32, #gpu.address_space<workgroup>> {llvm.align = 16})
        private(%p: memref<2xi32, #gpu.address_space<private>>)
        kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      gpu.return
    }
    gpu.func @helper(%f: f32) -> f32 {
      gpu.return %f : f32
    }
  }
  func.func @launches(%m: memref<4xf32>, %f: f32, %n: index, %i: i32) {
    gpu.launch_func @kernels::@kernel blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%m : memref<4xf32>, %f : f32)
    %0 = gpu.wait async
    %1 = gpu.launch_func async [%0] @kernels::@kernel blocks in (%i, %i, %i) threads in (%i, %i, %i) : i32 dynamic_shared_memory_size %i args(%m : memref<4xf32>, %f : f32) {my.note}
    return
  }
}

func.func @inline_launch(%n: index, %i: i32, %f: f32) {
  %0 = gpu.launch async blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n) threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) dynamic_shared_memory_size %i module(@m) function(@f) workgroup(%w: memref<8xf32, #gpu.address_space<workgroup>>) private(%p: memref<1xf32, #gpu.address_space<private>>) {
    %1 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    gpu.barrier
    gpu.printf "%d %f\n", %i, %f : i32, f32
    gpu.printf "alone"
    gpu.terminator
  } {my.note}
  return
}

func.func @ids() {
  %0 = gpu.thread_id x
  %1 = gpu.block_id y upper_bound 64
  %2 = gpu.block_dim z
  %3 = gpu.grid_dim x {my.note}
  %4 = gpu.global_id y
  %5 = gpu.lane_id upper_bound 32
  %6 = gpu.subgroup_id : index
  %7 = gpu.subgroup_size upper_bound 64 : index
  %8 = gpu.num_subgroups : index
  return
}

func.func @memory(%host: memref<?xf32>, %any: memref<*xf32>, %n: index, %f: f32, %i: i32) {
  gpu.set_default_device %i
  %0 = gpu.alloc host_shared (%n) : memref<?xf32>
  %m, %1 = gpu.alloc async [] (%n) : memref<?xf32, 1>
  %2 = gpu.memcpy async [%1] %m, %host : memref<?xf32, 1>, memref<?xf32>
  gpu.memset [%1, %2] %0, %f : memref<?xf32>, f32
  %3 = gpu.dealloc async [%2] %m : memref<?xf32, 1>
  gpu.wait [%3]
  gpu.wait
  gpu.host_register %any : memref<*xf32>
  gpu.host_unregister %any : memref<*xf32>
  return
}

func.func @collectives(%f: f32, %v: vector<2xi16>, %i: i32) {
  %0, %1 = gpu.shuffle xor %f, %i, %i : f32
  %2, %3 = gpu.rotate %v, 1, 16 : vector<2xi16>
  %4 = gpu.subgroup_reduce add %f uniform : (f32) -> f32
  %5 = gpu.subgroup_reduce minsi %v cluster(size = 4, stride = 2) : (vector<2xi16>) -> vector<2xi16>
  %6 = gpu.subgroup_broadcast %f, first_active_lane : f32
  %7 = gpu.subgroup_broadcast %f, specific_lane %i : f32
  %8 = gpu.all_reduce maxui %i uniform {} : (i32) -> i32
  %9 = gpu.all_reduce %f {
  ^bb0(%a: f32, %b: f32):
    gpu.yield %a : f32
  } : (f32) -> f32
  return
}

func.func @matrices(%m: memref<32x32xf16>, %i: index, %h: f16) {
  %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index} : memref<32x32xf16> -> !gpu.mma_matrix<16x8xf16, "AOp">
  %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 32 : index, transpose} : memref<32x32xf16> -> !gpu.mma_matrix<8x16xf16, "BOp">
  %c = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "COp">
  %d = gpu.subgroup_mma_compute %a, %b, %c {b_transpose} : !gpu.mma_matrix<16x8xf16, "AOp">, !gpu.mma_matrix<8x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
  %e = gpu.subgroup_mma_elementwise addf %d, %c : (!gpu.mma_matrix<16x16xf16, "COp">, !gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
  gpu.subgroup_mma_store_matrix %e, %m[%i, %i] {leadDimension = 32 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<32x32xf16>
  return
}
