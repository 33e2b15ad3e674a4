// A tensor is a value: whatever is made from it, in loops, branches and calls, it stays as it was.
func.func private @printMemrefI32(tensor<*xi32>)

// Prints every 1024th element.
func.func @sample(%t: tensor<4096xi32>) {
  %slice = tensor.extract_slice %t[0] [4] [1024] : tensor<4096xi32> to tensor<4xi32>
  %some = bufferization.alloc_tensor() copy(%slice) : tensor<4xi32>
  %any = tensor.cast %some : tensor<4xi32> to tensor<*xi32>
  call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @set(%t: tensor<4096xi32>, %i: index, %x: i32) -> tensor<4096xi32> {
  %r = tensor.insert %x into %t[%i] : tensor<4096xi32>
  return %r : tensor<4096xi32>
}

ml_program.global private mutable @state(dense<5> : tensor<4096xi32>) : tensor<4096xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c1024 = arith.constant 1024 : index
  %c2048 = arith.constant 2048 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %a = tensor.splat %one : tensor<4096xi32>

  // A chain, a second branch from its middle, and a view of that middle.
  %b = tensor.insert %two into %a[%c0] : tensor<4096xi32>
  %square = tensor.expand_shape %b [[0, 1]] output_shape [4, 1024] : tensor<4096xi32> into tensor<4x1024xi32>
  %c = call @set(%b, %c0, %three) : (tensor<4096xi32>, index, i32) -> tensor<4096xi32>
  %d = tensor.insert %three into %c[%c1024] : tensor<4096xi32>
  %e = tensor.insert %four into %b[%c2048] : tensor<4096xi32>
  %column = arith.constant dense<[7, 8]> : tensor<2xi32>
  %patched = tensor.insert_slice %column into %square[1, 0] [2, 1] [2, 1] : tensor<2xi32> into tensor<4x1024xi32>
  %f = tensor.collapse_shape %patched [[0, 1]] : tensor<4x1024xi32> into tensor<4096xi32>
  call @sample(%f) : (tensor<4096xi32>) -> ()
  call @sample(%a) : (tensor<4096xi32>) -> ()
  call @sample(%c) : (tensor<4096xi32>) -> ()
  call @sample(%e) : (tensor<4096xi32>) -> ()
  call @sample(%b) : (tensor<4096xi32>) -> ()
  call @sample(%d) : (tensor<4096xi32>) -> ()

  // Each iteration also passes on the tensor that it was given.
  %new, %old = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %a, %y = %a) -> (tensor<4096xi32>, tensor<4096xi32>) {
    %place = arith.muli %i, %c1024 : index
    %next = tensor.insert %four into %x[%place] : tensor<4096xi32>
    scf.yield %next, %x : tensor<4096xi32>, tensor<4096xi32>
  }
  call @sample(%old) : (tensor<4096xi32>) -> ()
  call @sample(%new) : (tensor<4096xi32>) -> ()

  // What a global gave does not change with it, nor it with what it was given.
  %before = ml_program.global_load @state : tensor<4096xi32>
  ml_program.global_store @state = %new : tensor<4096xi32>
  %later = tensor.insert %two into %new[%c0] : tensor<4096xi32>
  %after = ml_program.global_load @state : tensor<4096xi32>
  call @sample(%before) : (tensor<4096xi32>) -> ()
  call @sample(%after) : (tensor<4096xi32>) -> ()
  call @sample(%later) : (tensor<4096xi32>) -> ()
  return
}
