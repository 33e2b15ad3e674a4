// The ops that --normalize-tensors turns into generics, with sizes known only at run time.
func.func private @printMemrefI32(tensor<*xi32>)
func.func private @printMemrefF32(tensor<*xf32>)
memref.global "private" @three : memref<index> = dense<3>

!rows = tensor<?x?xi32>

func.func private @show(%t: !rows) {
  %any = tensor.cast %t : !rows to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %minus = arith.constant -1 : i32
  %cell = memref.get_global @three : memref<index>
  %n = memref.load %cell[] : memref<index>
  %t = tensor.generate %n, %c5 {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> (10 * i + j)>(%i, %j)
    %x = arith.index_cast %k : index to i32
    tensor.yield %x : i32
  } : !rows

  %padded = tensor.pad %t low[%c1, 0] high[0, %c2] {
  ^bb0(%i: index, %j: index):
    %x = arith.index_cast %j : index to i32
    %y = arith.subi %minus, %x : i32
    tensor.yield %y : i32
  } : !rows to !rows
  call @show(%padded) : (!rows) -> ()

  %column = tensor.splat %minus[%n, %c1] : !rows
  %nothing = tensor.empty(%n, %c0) : !rows
  %joined = tensor.concat dim(1) %column, %t, %nothing, %column, %t : (!rows, !rows, !rows, !rows, !rows) -> !rows
  call @show(%joined) : (!rows) -> ()

  %shape = tensor.from_elements %c5, %n : tensor<2xindex>
  %reshaped = tensor.reshape %t(%shape) : (!rows, tensor<2xindex>) -> !rows
  call @show(%reshaped) : (!rows) -> ()

  %k = arith.index_cast %n : index to i32
  %listed = tensor.from_elements %k, %minus, %minus, %k, %k, %minus : tensor<2x3xi32>
  %twos = arith.constant dense<2> : tensor<2x3xi32>
  %doubled = arith.muli %listed, %twos : tensor<2x3xi32>
  %is_less = arith.cmpi slt, %doubled, %twos : tensor<2x3xi32>
  %chosen = arith.select %is_less, %listed, %doubled : tensor<2x3xi1>, tensor<2x3xi32>
  %list = tensor.cast %chosen : tensor<2x3xi32> to !rows
  call @show(%list) : (!rows) -> ()

  %flipped = scf.forall (%i) in (%n) shared_outs(%out = %t) -> (!rows) {
    %row = tensor.extract_slice %t[%i, 0] [1, 5] [1, 1] : !rows to tensor<5xi32>
    %place = affine.apply affine_map<(i)[n] -> (n - 1 - i)>(%i)[%n]
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %row into %out[%place, 0] [1, 5] [1, 1] : tensor<5xi32> into !rows
    }
  }
  call @show(%flipped) : (!rows) -> ()

  %scores = arith.constant dense<[[1000.0, 1000.0], [0.0, -1000.0]]> : tensor<2x2xf32>
  %room = tensor.empty() : tensor<2x2xf32>
  %soft = linalg.softmax dimension(1) ins(%scores : tensor<2x2xf32>) outs(%room : tensor<2x2xf32>) -> tensor<2x2xf32>
  %any = tensor.cast %soft : tensor<2x2xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()

  %tiles = tensor.empty(%c2, %c2, %n) : tensor<?x?x?x2xi32>
  %packed = linalg.pack %t padding_value(%minus : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [%n, 2] into %tiles : !rows -> tensor<?x?x?x2xi32>
  %flat = tensor.collapse_shape %packed [[0, 1], [2, 3]] : tensor<?x?x?x2xi32> into !rows
  call @show(%flat) : (!rows) -> ()
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1, 0]
      inner_tiles = [%n, 2] into %flipped : tensor<?x?x?x2xi32> -> !rows
  call @show(%unpacked) : (!rows) -> ()

  %which = arith.constant dense<[[4], [1]]> : tensor<2x1xi32>
  %fixed = tensor.cast %t : !rows to tensor<3x5xi32>
  %columns = tensor.gather %fixed[%which] gather_dims([1]) : (tensor<3x5xi32>, tensor<2x1xi32>) -> tensor<2x3xi32>
  %gathered = tensor.cast %columns : tensor<2x3xi32> to !rows
  call @show(%gathered) : (!rows) -> ()
  %put = tensor.scatter %chosen into %fixed[%which] scatter_dims([1]) unique
      : (tensor<2x3xi32>, tensor<3x5xi32>, tensor<2x1xi32>) -> tensor<3x5xi32>
  %scattered = tensor.cast %put : tensor<3x5xi32> to !rows
  call @show(%scattered) : (!rows) -> ()
  return
}
