// Each kernel takes all the workgroup memory that every device has, and more threads, and still
// runs collectives. What it left in that memory must be there afterwards.
func.func @show(%out: memref<200xi32>) {
  %c0 = arith.constant 0 : index
  %all = vector.load %out[%c0] : memref<200xi32>, vector<200xi32>
  vector.print %all : vector<200xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c199 = arith.constant 199 : index
  %c200 = arith.constant 200 : index
  %out = memref.alloc() : memref<200xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c200, %sy = %c1, %sz = %c1)
             workgroup(%tile : memref<16x256xf32, #gpu.address_space<workgroup>>) {
    %number = arith.index_cast %t : index to i32
    %own = arith.sitofp %number : i32 to f32
    memref.store %own, %tile[%c0, %t] : memref<16x256xf32, #gpu.address_space<workgroup>>
    %sum = gpu.subgroup_reduce add %number cluster(size = 4) : (i32) -> i32
    %total = gpu.all_reduce add %sum uniform {} : (i32) -> i32
    gpu.barrier
    %mirror = arith.subi %c199, %t : index
    %kept = memref.load %tile[%c0, %mirror] : memref<16x256xf32, #gpu.address_space<workgroup>>
    %whole = arith.fptosi %kept : f32 to i32
    %both = arith.addi %whole, %sum : i32
    %all = arith.addi %both, %total : i32
    memref.store %all, %out[%t] : memref<200xi32>
    gpu.terminator
  }
  func.call @show(%out) : (memref<200xi32>) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c200, %sy = %c1, %sz = %c1)
             workgroup(%tile : memref<2x4096xf16, #gpu.address_space<workgroup>>) {
    %number = arith.index_cast %t : index to i32
    %own = arith.sitofp %number : i32 to f16
    memref.store %own, %tile[%c0, %t] : memref<2x4096xf16, #gpu.address_space<workgroup>>
    %sum = gpu.subgroup_reduce add %number cluster(size = 4) : (i32) -> i32
    %total = gpu.all_reduce add %sum uniform {} : (i32) -> i32
    gpu.barrier
    %mirror = arith.subi %c199, %t : index
    %kept = memref.load %tile[%c0, %mirror] : memref<2x4096xf16, #gpu.address_space<workgroup>>
    %whole = arith.fptosi %kept : f16 to i32
    %both = arith.addi %whole, %sum : i32
    %all = arith.addi %both, %total : i32
    memref.store %all, %out[%t] : memref<200xi32>
    gpu.terminator
  }
  func.call @show(%out) : (memref<200xi32>) -> ()
  return
}
