// Upstream finds the same module in what tuff prints, from either form and in either form.
// REQUIRES: mlir-opt
// RUN: mlir-opt %s > %t
// RUN: tuff-opt %s | mlir-opt | diff %t -
// RUN: mlir-opt %s --mlir-print-op-generic | tuff-opt | mlir-opt | diff %t -
// RUN: tuff-opt %t --mlir-print-op-generic | mlir-opt | diff %t -

!a = !gpu.mma_matrix<8x8xf16, "AOp">
!b = !gpu.mma_matrix<8x8xf16, "BOp">
!c = !gpu.mma_matrix<8x8xf16, "COp">
!block_a = !spirv.coopmatrix<8x8xi8, Subgroup, MatrixA>
!block_b = !spirv.coopmatrix<8x8xi8, Subgroup, MatrixB>
!block_c = !spirv.coopmatrix<8x8xi32, Subgroup, MatrixAcc>

module attributes {gpu.container_module} {
  gpu.module @empty {}
  gpu.module @m <#gpu.select_object<1>> [#spirv.target_env<#spirv.vce<v1.0, [Shader], []>, #spirv.resource_limits<>>] attributes {note} {
    gpu.func @helper(%x: f32) -> f32 {
      gpu.return %x : f32
    }
    gpu.func @k(%tile: memref<8x8xf16> {llvm.noalias}, %f: f32)
        workgroup(%w: memref<4xf32, #gpu.address_space<workgroup>> {llvm.align = 16}, %v: memref<4xf32, 3>)
        private(%p: memref<4xf32, 5>) kernel attributes {known_block_size = array<i32: 1, 2, 3>} {
      %x = gpu.thread_id x upper_bound 5
      %y = gpu.global_id y
      %lane = gpu.lane_id upper_bound 32
      %subgroup = gpu.subgroup_id upper_bound 4 : index
      %count = gpu.num_subgroups : index
      %one = arith.constant 1 : i32
      %0:2 = gpu.shuffle xor %f, %one, %one : f32
      %1:2 = gpu.rotate %f, 1, 16 : f32
      %2 = gpu.subgroup_reduce add %f uniform cluster(size = 4, stride = 2) : (f32) -> f32
      %3 = gpu.subgroup_reduce maxnumf %f cluster(size = 4) : (f32) -> f32
      %4 = gpu.subgroup_reduce xor %one : (i32) -> i32
      %5 = gpu.all_reduce add %f uniform {} : (f32) -> f32
      %6 = gpu.all_reduce %f {
      ^bb0(%i: f32, %j: f32):
        gpu.yield %i : f32
      } : (f32) -> f32
      %7 = gpu.subgroup_broadcast %f, first_active_lane : f32
      %8 = gpu.subgroup_broadcast %f, specific_lane %one : f32
      gpu.barrier
      gpu.printf "plain\n"
      gpu.printf "%f %d", %f, %one : f32, i32
      %9 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %half = arith.constant 0.5 : f16
      %a = gpu.subgroup_mma_load_matrix %tile[%x, %y] {leadDimension = 8 : index, transpose} : memref<8x8xf16> -> !a
      %b = gpu.subgroup_mma_load_matrix %tile[%x, %y] {leadDimension = 8 : index} : memref<8x8xf16> -> !b
      %c = gpu.subgroup_mma_constant_matrix %half : !c
      %d = gpu.subgroup_mma_compute %a, %b, %c {a_transpose} : !a, !b -> !c
      %e = gpu.subgroup_mma_elementwise addf %c, %d : (!c, !c) -> !c
      gpu.subgroup_mma_store_matrix %e, %tile[%x, %y] {leadDimension = 8 : index} : !c, memref<8x8xf16>
      gpu.return
    }
    gpu.func @cooperative(%p: !spirv.ptr<i32, StorageBuffer>, %stride: i32, %b: !block_b, %c: !block_c,
                          %h: !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc>) {
      %a = spirv.KHR.CooperativeMatrixLoad %p, %stride, <ColumnMajor> : !spirv.ptr<i32, StorageBuffer>, i32 -> !block_a
      %d = spirv.KHR.CooperativeMatrixMulAdd %a, %b, %c, <ASigned|BSigned> : !block_a, !block_b -> !block_c
      spirv.KHR.CooperativeMatrixStore %p, %d, %stride, <RowMajor>, <Aligned>, 16 : !spirv.ptr<i32, StorageBuffer>, !block_c, i32
      %length = spirv.KHR.CooperativeMatrixLength : !block_c
      %wide = spirv.FConvert %h : !spirv.coopmatrix<8x8xf16, Subgroup, MatrixAcc> to !spirv.coopmatrix<8x8xf32, Subgroup, MatrixAcc>
      gpu.return
    }
  }
  func.func @main(%tile: memref<8x8xf16>, %f: f32, %i: index, %n: i32, %any: memref<*xf32>) {
    gpu.set_default_device %n
    gpu.host_register %any : memref<*xf32>
    gpu.host_unregister %any : memref<*xf32>
    %t = gpu.wait async
    gpu.wait [%t]
    %m, %t1 = gpu.alloc async [%t] (%i) : memref<?xf32>
    %shared = gpu.alloc host_shared () : memref<4xf32>
    %t2 = gpu.launch_func async [%t, %t1] @m::@k blocks in (%i, %i, %i) threads in (%i, %i, %i)
      dynamic_shared_memory_size %n args(%tile : memref<8x8xf16>, %f : f32) {note}
    gpu.launch_func <%t : !gpu.async.token> @m::@k clusters in (%n, %n, %n) blocks in (%n, %n, %n)
      threads in (%n, %n, %n) : i32 args(%tile : memref<8x8xf16>, %f : f32)
    %t3 = gpu.launch async [%t] clusters(%c0, %c1, %c2) in (%d0 = %i, %d1 = %i, %d2 = %i)
        blocks(%b0, %b1, %b2) in (%g0 = %i, %g1 = %i, %g2 = %i)
        threads(%x0, %x1, %x2) in (%s0 = %i, %s1 = %i, %s2 = %i)
        dynamic_shared_memory_size %n module(@a) function(@b)
        workgroup(%w: memref<4xf32, 3>) private(%p: memref<4xf32, 5>) {
      gpu.printf "", %c0, %d1, %b2, %g0, %x1, %s2 : index, index, index, index, index, index
      gpu.terminator
    } {note}
    gpu.memset %m, %f : memref<?xf32>, f32
    %t4 = gpu.memcpy async [%t3] %m, %shared : memref<?xf32>, memref<4xf32>
    gpu.dealloc %m : memref<?xf32>
    return
  }
}
