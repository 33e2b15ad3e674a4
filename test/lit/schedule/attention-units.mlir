// Scores that rise a little with each key, past the slack now and then, in a long head. Each target
// has a schedule for that, or leaves it as three kernels.

// REQUIRES: cooperative-matrix
// DEFINE: %{units} = --target=default,+cooperativeMatrix,maxComputeSharedMemorySize=32768
// DEFINE: %{labels} = --vulkan-pipeline=until=emit-kernels | grep tuff.label
// RUN: tuff-opt %s %{units},matrix=16x16x16:f16:f16:f32:f32,subgroupSize=64 %{labels} | grep attention
// RUN: tuff-opt %s %{units},matrix=8x16x16:f16:f16:f32:f32,subgroupSize=16 %{labels} | grep attention
// RUN: tuff-opt %s %{units},matrix=8x8x8:f16:f16:f32:f32,subgroupSize=8 %{labels} | not grep attention
// RUN: tuff-opt %s %{units},matrix=16x16x16:f16:f16:f32:f32,subgroupSize=128 %{labels} | not grep attention
// RUN: tuff-opt %s %{units},matrix=16x16x16:f16:f16:f32:f32,subgroupSize=32 --vulkan-pipeline=until=emit-kernels -o %t
// RUN: FileCheck %s --check-prefix=KERNEL < %t
// RUN: tuff-run %t --check | FileCheck %s
// RUN: tuff-run %s --device=interpreter | FileCheck %s

// KERNEL: spirv.GroupNonUniformAny
// KERNEL: tuff.label = "attention

// The mean of the keys, by their weights.
// CHECK: ( 48, 60, 69, 76, 81, 84, 86, 87, 88, 89, 90, 91 )

func.func @main() {
  %zero = arith.constant 0.0 : f16
  %c0 = arith.constant 0 : index
  %queries = tensor.generate {
  ^bb0(%i: index, %j: index):
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f16
    %is_first = arith.cmpi eq, %j, %c0 : index
    %y = arith.select %is_first, %x, %zero : f16
    tensor.yield %y : f16
  } : tensor<12x128xf16>
  %keys = tensor.generate {
  ^bb0(%i: index, %j: index):
    %n = arith.index_cast %i : index to i32
    %x = arith.sitofp %n : i32 to f16
    tensor.yield %x : f16
  } : tensor<97x128xf16>
  %zeros = arith.constant dense<0.0> : tensor<12x97xf32>
  %dots = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
      ins(%queries, %keys : tensor<12x128xf16>, tensor<97x128xf16>) outs(%zeros : tensor<12x97xf32>) -> tensor<12x97xf32>
  %halves = arith.truncf %dots : tensor<12x97xf32> to tensor<12x97xf16>
  %scale = arith.constant dense<0.015625> : tensor<12x97xf16>
  %scaled = arith.mulf %halves, %scale : tensor<12x97xf16>
  %scores = arith.extf %scaled : tensor<12x97xf16> to tensor<12x97xf32>
  %weights = linalg.softmax dimension(1) ins(%scores : tensor<12x97xf32>) outs(%zeros : tensor<12x97xf32>) -> tensor<12x97xf32>
  %narrow = arith.truncf %weights : tensor<12x97xf32> to tensor<12x97xf16>
  %start = arith.constant dense<0.0> : tensor<12x128xf32>
  %y = linalg.matmul ins(%narrow, %keys : tensor<12x97xf16>, tensor<97x128xf16>) outs(%start : tensor<12x128xf32>) -> tensor<12x128xf32>
  %c127 = arith.constant 127 : index
  %none = arith.constant 0.0 : f32
  %means = vector.transfer_read %y[%c0, %c127], %none {permutation_map = affine_map<(i, j) -> (i)>} : tensor<12x128xf32>, vector<12xf32>
  %whole = math.roundeven %means : vector<12xf32>
  vector.print %whole : vector<12xf32>
  return
}
