// Transposes and reshapes in turn, all in one kernel. Its index arithmetic must not grow with their
// number, in the size of its values or in the time to compile it.
func.func private @printMemrefI32(tensor<*xi32>)

memref.global "private" @rows : memref<index> = dense<101>

func.func private @shuffle(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xi32>
  %empty = tensor.empty(%columns, %rows) : tensor<?x?xi32>
  %t = linalg.transpose ins(%x : tensor<?x?xi32>) outs(%empty : tensor<?x?xi32>) permutation = [1, 0]
  %flat = tensor.collapse_shape %t [[0, 1]] : tensor<?x?xi32> into tensor<?xi32>
  %y = tensor.expand_shape %flat [[0, 1]] output_shape [%rows, %columns] : tensor<?xi32> into tensor<?x?xi32>
  return %y : tensor<?x?xi32>
}

func.func private @four(%0: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %1 = call @shuffle(%0) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %2 = call @shuffle(%1) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %3 = call @shuffle(%2) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %4 = call @shuffle(%3) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  return %4 : tensor<?x?xi32>
}

func.func private @sixteen(%0: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %1 = call @four(%0) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %2 = call @four(%1) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %3 = call @four(%2) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %4 = call @four(%3) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  return %4 : tensor<?x?xi32>
}

func.func private @corner(%rows: index) -> tensor<2x4xi32> {
  %c71 = arith.constant 71 : index
  %x = tensor.generate %rows, %c71 {
  ^bb0(%i: index, %j: index):
    %place = affine.apply affine_map<(i, j) -> (71 * i + j)>(%i, %j)
    %number = arith.index_cast %place : index to i32
    tensor.yield %number : i32
  } : tensor<?x?xi32>
  %y = call @sixteen(%x) : (tensor<?x?xi32>) -> tensor<?x?xi32>
  %corner = tensor.extract_slice %y[99, 67] [2, 4] [1, 1] : tensor<?x?xi32> to tensor<2x4xi32>
  return %corner : tensor<2x4xi32>
}

func.func @main() {
  %known = arith.constant 101 : index
  %a = call @corner(%known) : (index) -> tensor<2x4xi32>
  %any_a = tensor.cast %a : tensor<2x4xi32> to tensor<*xi32>
  call @printMemrefI32(%any_a) : (tensor<*xi32>) -> ()

  %rows = memref.get_global @rows : memref<index>
  %unknown = memref.load %rows[] : memref<index>
  %b = call @corner(%unknown) : (index) -> tensor<2x4xi32>
  %any_b = tensor.cast %b : tensor<2x4xi32> to tensor<*xi32>
  call @printMemrefI32(%any_b) : (tensor<*xi32>) -> ()
  return
}
