// Tells which way a stroke runs in a 4 x 4 image: 0 across, 1 down, or 2 on the diagonal.
func.func @forward(%image: tensor<1x1x4x4xf32>) -> tensor<1x3xf32> {
  %filters = arith.constant dense<[[[[1.0, 1.0], [-1.0, -1.0]]],
                                   [[[1.0, -1.0], [1.0, -1.0]]],
                                   [[[1.0, -1.0], [-1.0, 1.0]]]]> : tensor<3x1x2x2xf32>
  %blank = arith.constant dense<0.0> : tensor<1x3x3x3xf32>
  %edges = linalg.conv_2d_nchw_fchw ins(%image, %filters : tensor<1x1x4x4xf32>, tensor<3x1x2x2xf32>)
                                    outs(%blank : tensor<1x3x3x3xf32>) -> tensor<1x3x3x3xf32>
  %active = arith.maximumf %edges, %blank : tensor<1x3x3x3xf32>
  %zeros = arith.constant dense<0.0> : tensor<1x3xf32>
  %scores = linalg.reduce { arith.addf } ins(%active : tensor<1x3x3x3xf32>)
                                         outs(%zeros : tensor<1x3xf32>) dimensions = [2, 3]
  return %scores : tensor<1x3xf32>
}
