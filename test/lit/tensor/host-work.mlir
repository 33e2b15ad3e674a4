// RUN: tuff-opt %s --normalize-tensors --verify-diagnostics -o %t
// RUN: not tuff-opt %s --normalize-tensors --require-device 2>&1 | FileCheck %s
// CHECK: error: 'linalg.generic' op stays on the host

#same = affine_map<(i) -> (i)>

func.func @scan(%before: memref<3xi32>, %after: memref<3xi32>) {
  // expected-remark @below {{it has an output that a reduction loop indexes}}
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["reduction"]}
      ins(%before : memref<3xi32>) outs(%after : memref<3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

func.func @effect(%last: memref<i32>, %all: memref<3xi32>) {
  // expected-remark @below {{it has an effect in its body}}
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel"]} outs(%all : memref<3xi32>) {
  ^bb0(%x: i32):
    memref.store %x, %last[] : memref<i32>
    linalg.yield %x : i32
  }
  return
}

func.func @vectors(%from: memref<3xvector<2xf32>>, %to: memref<3xvector<2xf32>>) {
  // expected-remark @below {{it has a memref whose elements are not scalars}}
  linalg.copy ins(%from : memref<3xvector<2xf32>>) outs(%to : memref<3xvector<2xf32>>)
  return
}

func.func @scatter(%new: tensor<2xf32>, %old: tensor<4xf32>, %at: tensor<2x1xindex>) -> tensor<4xf32> {
  // expected-remark @below {{'tensor.scatter' op stays on the host}}
  %all = tensor.scatter %new into %old[%at] scatter_dims([0]) unique
      : (tensor<2xf32>, tensor<4xf32>, tensor<2x1xindex>) -> tensor<4xf32>
  return %all : tensor<4xf32>
}
