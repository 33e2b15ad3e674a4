// Upstream cannot run these two ops, so the right output follows their definitions.
func.func private @printMemrefI32(tensor<*xi32>)

func.func @main() {
  %x = arith.constant dense<[[10, 11, 12], [20, 21, 22]]> : tensor<2x3xi32>
  %columns = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>
  %picked = tensor.gather %x[%columns] gather_dims([1]) : (tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x2xi32>
  %0 = tensor.cast %picked : tensor<2x2xi32> to tensor<*xi32>
  call @printMemrefI32(%0) : (tensor<*xi32>) -> ()

  %places = arith.constant dense<[[1, 2], [0, 1], [1, 0]]> : tensor<3x2xi32>
  %elements = tensor.gather %x[%places] gather_dims([0, 1]) : (tensor<2x3xi32>, tensor<3x2xi32>) -> tensor<3x1x1xi32>
  %1 = tensor.cast %elements : tensor<3x1x1xi32> to tensor<*xi32>
  call @printMemrefI32(%1) : (tensor<*xi32>) -> ()

  %new = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %y = tensor.scatter %new into %x[%columns] scatter_dims([1]) unique
      : (tensor<2x2xi32>, tensor<2x3xi32>, tensor<2x1xindex>) -> tensor<2x3xi32>
  %2 = tensor.cast %y : tensor<2x3xi32> to tensor<*xi32>
  call @printMemrefI32(%2) : (tensor<*xi32>) -> ()
  return
}
