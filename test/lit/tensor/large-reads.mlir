// A tensor that no descriptor can span may be read backwards, round a corner, by a sum, or by an op
// that asserts what it finds.
// RUN: tuff-run %s --device=interpreter | grep -v base@ > %t
// RUN: tuff-run %s --target=vulkan1.1,maxStorageBufferRange=2048 --require-device | grep -v base@ | diff - %t

#same = affine_map<(i) -> (i)>
#backwards = affine_map<(i) -> (699 - i * 2)>
#rolled = affine_map<(i) -> ((i + 500) mod 700)>

func.func @main() -> (tensor<i32>, tensor<3xi32>) {
  %x = tensor.generate {
  ^bb0(%i: index):
    %term = arith.index_cast %i : index to i32
    tensor.yield %term : i32
  } : tensor<700xi32>
  %unread = tensor.empty() : tensor<350xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.generic {indexing_maps = [#same, #backwards, #rolled, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%unread, %x, %x : tensor<350xi32>, tensor<700xi32>, tensor<700xi32>) outs(%zero : tensor<i32>) {
  ^bb0(%none: i32, %a: i32, %b: i32, %out: i32):
    %product = arith.muli %a, %b : i32
    %total = arith.addi %out, %product : i32
    linalg.yield %total : i32
  } -> tensor<i32>

  %ids = arith.constant dense<[699, 3, 512]> : tensor<3xi32>
  %found = linalg.map ins(%ids : tensor<3xi32>) outs(%ids : tensor<3xi32>)
    (%id: i32, %out: i32) {
      %i = arith.index_cast %id : i32 to index
      %element = tensor.extract %x[%i] : tensor<700xi32>
      %is_right = arith.cmpi eq, %element, %id : i32
      cf.assert %is_right, "read from the wrong piece"
      linalg.yield %element : i32
    }
  return %sum, %found : tensor<i32>, tensor<3xi32>
}
