// Run-time sizes that disagree are an error at their op.
// DEFINE: %{fails} = not tuff-run %s 2>&1 --entry

func.func private @printMemrefF32(tensor<*xf32>)
memref.global "private" @sizes : memref<3xindex> = dense<[3, 4, 12]>

func.func private @size(%i: index) -> index {
  %sizes = memref.get_global @sizes : memref<3xindex>
  %n = memref.load %sizes[%i] : memref<3xindex>
  return %n : index
}

// Tensors of 3 and 4 elements, and the 3.
func.func private @inputs() -> (tensor<?xf32>, tensor<?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f32
  %three = call @size(%c0) : (index) -> index
  %four = call @size(%c1) : (index) -> index
  %a = tensor.splat %one[%three] : tensor<?xf32>
  %b = tensor.splat %one[%four] : tensor<?xf32>
  return %a, %b, %three : tensor<?xf32>, tensor<?xf32>, index
}

func.func private @show(%t: tensor<?xf32>) {
  %any = tensor.cast %t : tensor<?xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}

// RUN: %{fails} operands | FileCheck %s --check-prefix=OPERANDS
func.func @operands() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // OPERANDS: [[@LINE+1]]:8: error: {{.*}}'add' needs one size in dimension 0 of operand #0 and dimension 0 of operand #1
  %r = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  call @show(%r) : (tensor<?xf32>) -> ()
  return
}

// RUN: %{fails} window | FileCheck %s --check-prefix=WINDOW
func.func @window() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // WINDOW: [[@LINE+1]]:8: error: {{.*}}'conv_1d' runs out of bounds in dimension 0 of operand #0
  %r = linalg.conv_1d ins(%b, %a : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  call @show(%r) : (tensor<?xf32>) -> ()
  return
}

// RUN: %{fails} slice | FileCheck %s --check-prefix=SLICE
func.func @slice() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // SLICE: [[@LINE+1]]:8: error: {{.*}}'tensor.extract_slice' runs out of bounds in dimension 0
  %r = tensor.extract_slice %b[0] [%three] [2] : tensor<?xf32> to tensor<?xf32>
  call @show(%r) : (tensor<?xf32>) -> ()
  return
}

// RUN: %{fails} insertion | FileCheck %s --check-prefix=INSERTION
func.func @insertion() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // INSERTION: [[@LINE+1]]:8: error: {{.*}}'tensor.insert_slice' has a source of another size than its slice
  %r = tensor.insert_slice %b into %b[0] [%three] [1] : tensor<?xf32> into tensor<?xf32>
  call @show(%r) : (tensor<?xf32>) -> ()
  return
}

// RUN: %{fails} expansion | FileCheck %s --check-prefix=EXPANSION
func.func @expansion() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // EXPANSION: [[@LINE+1]]:8: error: {{.*}}'tensor.expand_shape' has sizes whose product is not the size of dimension 0
  %m = tensor.expand_shape %b [[0, 1]] output_shape [%three, 2] : tensor<?xf32> into tensor<?x2xf32>
  %r = tensor.collapse_shape %m [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  call @show(%r) : (tensor<?xf32>) -> ()
  return
}

// RUN: %{fails} cast | FileCheck %s --check-prefix=CAST
func.func @cast() {
  %a, %b, %three = call @inputs() : () -> (tensor<?xf32>, tensor<?xf32>, index)
  // CAST: [[@LINE+1]]:8: error: {{.*}}'tensor.cast' cannot change the size of dimension 0
  %t = tensor.cast %a : tensor<?xf32> to tensor<4xf32>
  %any = tensor.cast %t : tensor<4xf32> to tensor<*xf32>
  call @printMemrefF32(%any) : (tensor<*xf32>) -> ()
  return
}
