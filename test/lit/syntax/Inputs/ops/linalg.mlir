// The forms of linalg's syntax.
func.func @f(%x: f32, %v: tensor<4xf32>, %q: tensor<4x4xf32>, %qi: tensor<4x4xi8>, %mq: memref<4x4xf32>,
             %pk: tensor<2x2x2x2xf32>, %pd: tensor<?x?x?x?xf32>) {
  %30 = linalg.generic {doc = "d", library_call = "l", indexing_maps = [affine_map<(i,j)->(i,j)>,affine_map<(i,j)->(i)>], iterator_types = ["parallel", "reduction"]} ins(%q : tensor<4x4xf32>) outs(%v : tensor<4xf32>) attrs = {tuff.note} { ^bb0(%k: f32, %l: f32): %ii = linalg.index 0 {tuff.note} : index
   linalg.yield %k {tuff.note} : f32 } -> tensor<4xf32>
  %31 = linalg.matmul {tuff.note, cast = #linalg.type_fn<cast_unsigned>} ins(%qi, %qi : tensor<4x4xi8>, tensor<4x4xi8>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %32 = linalg.matmul indexing_maps = [affine_map<(i,j,k)->(k,i)>, affine_map<(i,j,k)->(k)>, affine_map<(i,j,k)->(i,j)>] {tuff.note} ins(%q, %v : tensor<4x4xf32>, tensor<4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %33 = linalg.contract indexing_maps = [affine_map<(i,j,k)->(k,i)>, affine_map<(i,j,k)->(k,j)>, affine_map<(i,j,k)->(i,j)>] {tuff.note} ins(%q, %q : tensor<4x4xf32>, tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %34 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%q, %q : tensor<4x4xf32>, tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %35 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(i,j)->(j)>, affine_map<(i,j)->(i,j)>] {tuff.note} ins(%v : tensor<4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %36 = linalg.map { arith.addf } ins(%q, %q : tensor<4x4xf32>, tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) {tuff.note}
  %37 = linalg.map ins(%q : tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) {tuff.note} (%k: f32, %l: f32) { linalg.yield %k : f32 }
  %38 = linalg.reduce { arith.subf {fastmath = #arith.fastmath<fast>} } ins(%q : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1] {tuff.note}
  %39 = linalg.reduce ins(%q : tensor<4x4xf32>) outs(%v : tensor<4xf32>) dimensions = [1] (%k: f32, %l: f32) { linalg.yield %k : f32 }
  %40 = linalg.transpose ins(%q : tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) permutation = [1, 0] {tuff.note}
  %41 = linalg.broadcast ins(%v : tensor<4xf32>) outs(%q : tensor<4x4xf32>) dimensions = [1] {tuff.note}
  %42 = linalg.softmax {tuff.note} dimension(1) ins(%q : tensor<4x4xf32>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  linalg.softmax dimension(1) ins(%mq : memref<4x4xf32>) outs(%mq : memref<4x4xf32>)
  %43 = linalg.pack %q padding_value(%x : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %pk {tuff.note} : tensor<4x4xf32> -> tensor<2x2x2x2xf32>
  %44 = linalg.unpack %pk inner_dims_pos = [0, 1] inner_tiles = [2, 2] into %q {tuff.note} : tensor<2x2x2x2xf32> -> tensor<4x4xf32>
  %45 = linalg.fill {tuff.note} ins(%x : f32) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %46 = linalg.copy ins(%qi : tensor<4x4xi8>) outs(%q : tensor<4x4xf32>) -> tensor<4x4xf32>
  %47 = linalg.conv_2d_nchw_fchw ins(%pk, %pk : tensor<2x2x2x2xf32>, tensor<2x2x2x2xf32>) outs(%pd : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  %48 = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>} ins(%pk, %pk : tensor<2x2x2x2xf32>, tensor<2x2x2x2xf32>) outs(%pd : tensor<?x?x?x?xf32>) -> tensor<?x?x?x?xf32>
  linalg.matmul ins(%mq, %mq : memref<4x4xf32>, memref<4x4xf32>) outs(%mq : memref<4x4xf32>)
  linalg.reduce { arith.addf } ins(%mq : memref<4x4xf32>) outs(%mq : memref<4x4xf32>) dimensions = []
  return
}
