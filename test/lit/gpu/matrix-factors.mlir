// A factor that does not widen to the type of the sum is refused, by the interpreter too.
// DEFINE: %{factor} = f16
// DEFINE: %{sum} = bf16
// DEFINE: %{source} = sed -e 's/FACTOR/%{factor}/g' -e 's/SUM/%{sum}/g' %s
// DEFINE: %{check} = FileCheck %s -DFROM=%{factor} -DTO=%{sum}
// DEFINE: %{both} = %{source} | not tuff-opt --emit=spirv-asm 2>&1 | %{check} && \
// DEFINE:           %{source} | not tuff-run --device=interpreter - 2>&1 | %{check}
// RUN: %{both}
// REDEFINE: %{factor} = bf16
// REDEFINE: %{sum} = f16
// RUN: %{both}
// REDEFINE: %{factor} = f32
// RUN: %{both}
// REDEFINE: %{sum} = i32
// RUN: %{both}
!a = !gpu.mma_matrix<16x16xFACTOR, "AOp">
!b = !gpu.mma_matrix<16x16xFACTOR, "BOp">
!c = !gpu.mma_matrix<16x16xSUM, "COp">

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %factors = memref.alloc() : memref<256xFACTOR>
  %sums = memref.alloc() : memref<256xSUM>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %a = gpu.subgroup_mma_load_matrix %factors[%c0] {leadDimension = 16 : index} : memref<256xFACTOR> -> !a
    %b = gpu.subgroup_mma_load_matrix %factors[%c0] {leadDimension = 16 : index} : memref<256xFACTOR> -> !b
    %c = gpu.subgroup_mma_load_matrix %sums[%c0] {leadDimension = 16 : index} : memref<256xSUM> -> !c
    // CHECK: :[[@LINE+1]]:{{.*}}cannot add products of '[[FROM]]' to '[[TO]]'
    %d = gpu.subgroup_mma_compute %a, %b, %c : !a, !b -> !c
    gpu.subgroup_mma_store_matrix %d, %sums[%c0] {leadDimension = 16 : index} : !c, memref<256xSUM>
    gpu.terminator
  }
  return
}
