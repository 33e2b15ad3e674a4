// The model.mlir of the manual's commands.
ml_program.global private @layer.scale(#ml_program.extern<tensor<2x3xf32>>) : tensor<2x3xf32>

func.func @forward(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %scale = ml_program.global_load_const @layer.scale : tensor<2x3xf32>
  %y = arith.mulf %x, %scale : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
