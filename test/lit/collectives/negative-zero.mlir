// A sum of only -0 is -0, though Vulkan's instruction starts from +0. One +0 makes it +0.
// RUN: tuff-run %s | FileCheck %s
// CHECK: ( -0, -0, -0, 0 )

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zeros = arith.constant dense<[-0.0, -0.0, -0.0, 0.0]> : vector<4xf32>
  %in = memref.alloc() : memref<4xf32>
  %out = memref.alloc() : memref<4xf32>
  vector.store %zeros, %in[%c0] : memref<4xf32>, vector<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %minus = memref.load %in[%c0] : memref<4xf32>
    %own = memref.load %in[%tx] : memref<4xf32>
    %subgroup = gpu.subgroup_reduce add %minus : (f32) -> f32
    %pair = gpu.subgroup_reduce add %minus cluster(size = 2) : (f32) -> f32
    %workgroup = gpu.all_reduce add %minus uniform {} : (f32) -> f32
    %mixed = gpu.subgroup_reduce add %own : (f32) -> f32
    %all = vector.from_elements %subgroup, %pair, %workgroup, %mixed : vector<4xf32>
    %sum = vector.extract %all[%tx] : f32 from vector<4xf32>
    memref.store %sum, %out[%tx] : memref<4xf32>
    gpu.terminator
  }
  %sums = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %sums : vector<4xf32>
  return
}
