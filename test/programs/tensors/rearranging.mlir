// The ops that move a tensor's elements, at sizes that are known only when they run.
func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%t: tensor<?x?xi32>) {
  %any = tensor.cast %t : tensor<?x?xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

memref.global "private" @sizes : memref<3xindex> = dense<[0, 2, 3]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c10 = arith.constant 10 : index
  %sizes = memref.get_global @sizes : memref<3xindex>
  %none = memref.load %sizes[%c0] : memref<3xindex>
  %two = memref.load %sizes[%c1] : memref<3xindex>
  %three = memref.load %sizes[%c2] : memref<3xindex>
  %x = tensor.generate %two, %three {
  ^bb0(%i: index, %j: index):
    %tens = arith.muli %i, %c10 : index
    %sum = arith.addi %tens, %j : index
    %element = arith.index_cast %sum : index to i32
    tensor.yield %element : i32
  } : tensor<?x?xi32>

  %padded = tensor.pad %x low[1, 0] high[%none, %two] {
  ^bb0(%i: index, %j: index):
    %negated = arith.subi %c0, %j : index
    %element = arith.index_cast %negated : index to i32
    tensor.yield %element : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  call @show(%padded) : (tensor<?x?xi32>) -> ()

  %nothing = tensor.empty(%two, %none) : tensor<?x?xi32>
  %strided = tensor.extract_slice %padded[1, %none] [%two, %three] [1, %two] : tensor<?x?xi32> to tensor<?x?xi32>
  %joined = tensor.concat dim(1) %strided, %nothing, %x : (tensor<?x?xi32>, tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  call @show(%joined) : (tensor<?x?xi32>) -> ()

  %shape = tensor.from_elements %three, %two : tensor<2xindex>
  %reshaped = tensor.reshape %x(%shape) : (tensor<?x?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  call @show(%reshaped) : (tensor<?x?xi32>) -> ()

  %filler = arith.constant 99 : i32
  %tiles = tensor.empty(%two, %two) : tensor<?x?x2xi32>
  %packed = linalg.pack %x padding_value(%filler : i32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %tiles : tensor<?x?xi32> -> tensor<?x?x2xi32>
  %flat = tensor.collapse_shape %packed [[0], [1, 2]] : tensor<?x?x2xi32> into tensor<?x?xi32>
  call @show(%flat) : (tensor<?x?xi32>) -> ()
  %plain = tensor.empty(%two, %three) : tensor<?x?xi32>
  %unpacked = linalg.unpack %packed outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [2]
      into %plain : tensor<?x?x2xi32> -> tensor<?x?xi32>
  call @show(%unpacked) : (tensor<?x?xi32>) -> ()

  %columns = scf.forall (%j) in (%three) shared_outs(%out = %plain) -> tensor<?x?xi32> {
    %k = arith.subi %two, %j : index
    %column = tensor.extract_slice %x[0, %k] [%two, 1] [1, 1] : tensor<?x?xi32> to tensor<?xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %column into %out[0, %j] [%two, 1] [1, 1] : tensor<?xi32> into tensor<?x?xi32>
    }
  }
  call @show(%columns) : (tensor<?x?xi32>) -> ()
  return
}
