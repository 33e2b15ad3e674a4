// Tensors beside memrefs: a tensor keeps what its memref held, whatever is written there later.
#same = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
!row = memref<4xi32, strided<[?], offset: ?>>

memref.global "private" @data : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show() {
  %c0 = arith.constant 0 : index
  %data = memref.get_global @data : memref<8xi32>
  %all = vector.load %data[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %all : vector<8xi32>
  return
}

func.func @add_into(%from: !row, %to: !row) {
  %x = bufferization.to_tensor %from : !row to tensor<4xi32>
  %y = bufferization.to_tensor %to : !row to tensor<4xi32>
  %sum = linalg.generic #unary ins(%x : tensor<4xi32>) outs(%y : tensor<4xi32>) {
  ^bb0(%in: i32, %out: i32):
    %r = arith.addi %in, %out : i32
    linalg.yield %r : i32
  } -> tensor<4xi32>
  bufferization.materialize_in_destination %sum in writable %to : (tensor<4xi32>, !row) -> ()
  return
}

// Its result is a copy of a tensor whose rank it does not know.
func.func @pass_on(%t: tensor<*xi32>, %again: i1) -> tensor<*xi32> {
  %false = arith.constant false
  %r = scf.if %again -> tensor<*xi32> {
    %u = func.call @pass_on(%t, %false) : (tensor<*xi32>, i1) -> tensor<*xi32>
    scf.yield %u : tensor<*xi32>
  } else {
    scf.yield %t : tensor<*xi32>
  }
  return %r : tensor<*xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %hundred = arith.constant 100 : i32
  %data = memref.get_global @data : memref<8xi32>
  %before = bufferization.to_tensor %data : memref<8xi32> to tensor<8xi32>

  // The two overlap.
  %low = memref.subview %data[%c0] [4] [%c1] : memref<8xi32> to !row
  %even = memref.subview %data[%c0] [4] [%c2] : memref<8xi32> to !row
  func.call @add_into(%low, %even) : (!row, !row) -> ()
  func.call @show() : () -> ()

  // A memref takes a shifted slice of itself.
  %now = bufferization.to_tensor %data : memref<8xi32> to tensor<8xi32>
  %middle = tensor.extract_slice %now[1] [4] [1] : tensor<8xi32> to tensor<4xi32>
  %high = memref.subview %data[%c2] [4] [%c1] : memref<8xi32> to !row
  bufferization.materialize_in_destination %middle in writable %high : (tensor<4xi32>, !row) -> ()
  func.call @show() : () -> ()

  // The program frees one buffer itself, and leaves the other.
  %kept = bufferization.alloc_tensor() copy(%before) : tensor<8xi32>
  %buffer = bufferization.to_buffer %kept read_only : tensor<8xi32> to memref<8xi32, strided<[?], offset: ?>>
  %clone = bufferization.clone %buffer : memref<8xi32, strided<[?], offset: ?>> to memref<8xi32>
  memref.store %hundred, %clone[%c1] : memref<8xi32>
  %changed = bufferization.to_tensor %clone : memref<8xi32> to tensor<8xi32>
  %still = bufferization.dealloc (%clone : memref<8xi32>) if (%true) retain (%clone : memref<8xi32>)
  bufferization.dealloc (%clone, %clone : memref<8xi32>, memref<8xi32>) if (%still, %true)
  %old = tensor.extract %before[%c1] : tensor<8xi32>
  vector.print %old : i32

  %matrix = tensor.expand_shape %changed [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %corner = tensor.extract_slice %matrix[0, 1] [2, 2] [1, 1] : tensor<2x4xi32> to tensor<2x2xi32>
  %any = tensor.cast %corner : tensor<2x2xi32> to tensor<*xi32>
  %same = func.call @pass_on(%any, %true) : (tensor<*xi32>, i1) -> tensor<*xi32>
  func.call @printMemrefI32(%same) : (tensor<*xi32>) -> ()

  // Several iterations write one element, and the body prints.
  %zeros = arith.constant dense<[0, 0, 1]> : tensor<3xi32>
  %diagonals = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + j)>], iterator_types = ["reduction", "reduction"]}
      ins(%corner : tensor<2x2xi32>) outs(%zeros : tensor<3xi32>) {
  ^bb0(%in: i32, %out: i32):
    %sum = arith.addi %in, %out : i32
    vector.print %sum : i32
    linalg.yield %sum : i32
  } -> tensor<3xi32>
  %sums = tensor.cast %diagonals : tensor<3xi32> to tensor<*xi32>
  func.call @printMemrefI32(%sums) : (tensor<*xi32>) -> ()
  return
}
