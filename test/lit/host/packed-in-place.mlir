// A thread that reads its part of a word does not race with one that stores another part.
// RUN: tuff-opt %s --normalize-tensors --fuse-tensors | sed 's/tuff.group = "elementwise 5 i4"/&, tuff.schedule = "loops threads=8"/' \
// RUN:   | tuff-opt --bufferize --emit-kernels --pack-elements | tee %t | tuff-run - --check | FileCheck %s
// RUN: grep -q atomic_rmw %t
// RUN: tuff-run %t | FileCheck %s
// CHECK: [2, 4, 6, -2, -4]

ml_program.global private mutable @state(dense<[1, 2, 3, -1, -2]> : tensor<5xi4>) : tensor<5xi4>

func.func @double() {
  %old = ml_program.global_load @state : tensor<5xi4>
  %new = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%old : tensor<5xi4>) {
  ^bb0(%x: i4):
    %twice = arith.addi %x, %x : i4
    linalg.yield %twice : i4
  } -> tensor<5xi4>
  ml_program.global_store @state = %new : tensor<5xi4>
  return
}

func.func @main() -> tensor<5xi32> {
  func.call @double() : () -> ()
  %state = ml_program.global_load @state : tensor<5xi4>
  %wide = arith.extsi %state : tensor<5xi4> to tensor<5xi32>
  return %wide : tensor<5xi32>
}
