// Without addresses, no kernel is given more than a descriptor can span: not by a gather from a large
// table, padding, a sum down its columns, a transposition, or an update of part of it.
// DEFINE: %{small} = --target=vulkan1.1,maxStorageBufferRange=2048
// RUN: tuff-opt %s %{small} --assign-bindings | grep 'gpu.func' | not grep -E 'memref<(50x24|24x50|52x26)x'
// RUN: tuff-run %s --device=interpreter > %t
// RUN: tuff-run %s %{small} --require-device | diff - %t

func.func @table() -> tensor<50x24xi32> {
  %table = tensor.generate {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 37 + j * 11) mod 101)>(%i, %j)
    %x = arith.index_cast %k : index to i32
    tensor.yield %x : i32
  } : tensor<50x24xi32>
  return %table : tensor<50x24xi32>
}

func.func @main() {
  %table = func.call @table() : () -> tensor<50x24xi32>
  %ids = arith.constant dense<[49, 0, 31, 32, 16]> : tensor<5xindex>
  %rows = tensor.generate {
  ^bb0(%i: index, %j: index):
    %id = tensor.extract %ids[%i] : tensor<5xindex>
    %x = tensor.extract %table[%id, %j] : tensor<50x24xi32>
    tensor.yield %x : i32
  } : tensor<5x24xi32>
  %changed = tensor.insert_slice %rows into %table[30, 0] [5, 24] [1, 1] : tensor<5x24xi32> into tensor<50x24xi32>
  %one = arith.constant 1 : i32
  %padded = tensor.pad %changed low[1, 1] high[1, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %one : i32
  } : tensor<50x24xi32> to tensor<52x26xi32>
  %zeros = arith.constant dense<0> : tensor<26xi32>
  %sums = linalg.reduce { arith.addi } ins(%padded : tensor<52x26xi32>) outs(%zeros : tensor<26xi32>) dimensions = [0]
  %c0 = arith.constant 0 : index
  %shown = vector.transfer_read %sums[%c0], %one : tensor<26xi32>, vector<26xi32>
  vector.print %shown : vector<26xi32>
  %none = tensor.empty() : tensor<24x50xi32>
  %turned = linalg.transpose ins(%changed : tensor<50x24xi32>) outs(%none : tensor<24x50xi32>) permutation = [1, 0]
  %whole = vector.transfer_read %turned[%c0, %c0], %one : tensor<24x50xi32>, vector<24x50xi32>
  vector.print %whole : vector<24x50xi32>
  return
}
