// Cutting a large op keeps the order of terms that need it, and does not cut along a diagonal.
// RUN: tuff-run %s --device=interpreter > %t
// RUN: tuff-run %s --target=vulkan1.1,maxStorageBufferRange=2048 | diff - %t

#columns = {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>],
            iterator_types = ["reduction", "reduction"]}
#diagonal = {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}

func.func @main() {
  %x = tensor.generate {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(i, j) -> ((i * 37 + j * 11) mod 101)>(%i, %j)
    %term = arith.index_cast %k : index to i32
    tensor.yield %term : i32
  } : tensor<30x30xi32>
  %three = arith.constant 3 : i32
  %marked = linalg.generic #diagonal outs(%x : tensor<30x30xi32>) {
  ^bb0(%out: i32):
    linalg.yield %three : i32
  } -> tensor<30x30xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %hash = linalg.generic #columns ins(%marked : tensor<30x30xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%in: i32, %out: i32):
    %scaled = arith.muli %out, %three : i32
    %sum = arith.addi %scaled, %in : i32
    linalg.yield %sum : i32
  } -> tensor<i32>
  %result = tensor.extract %hash[] : tensor<i32>
  vector.print %result : i32
  return
}
