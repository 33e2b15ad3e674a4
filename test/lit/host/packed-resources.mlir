// A resource holds elements of 4 bits packed, or a byte each.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run %s --device=interpreter | FileCheck %s
// CHECK-COUNT-2: [1, 2, 3, 4],{{[[:space:]]+}}[5, -1, 7, -8]
func.func @main() -> (tensor<2x4xi32>, tensor<2x4xi32>) {
  %w = arith.constant dense_resource<packed> : tensor<2x4xi4>
  %x = arith.extsi %w : tensor<2x4xi4> to tensor<2x4xi32>
  %v = arith.constant dense_resource<bytes> : tensor<2x4xi4>
  %y = arith.extsi %v : tensor<2x4xi4> to tensor<2x4xi32>
  return %x, %y : tensor<2x4xi32>, tensor<2x4xi32>
}
{-# dialect_resources: { builtin: { packed: "0x010000002143F587", bytes: "0x010000000102030405FF07F8" } } #-}
