// Reductions that only look as if they picked an extreme take their terms in order.
// RUN: tuff-run %s --device=interpreter > %t
// RUN: tuff-run %s | diff - %t
// RUN: tuff-run %s --target=native,-cpuDevice | diff - %t

#maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>, affine_map<(i) -> ()>]
#pick = {indexing_maps = #maps, iterator_types = ["reduction"]}

func.func @show(%t: tensor<i32>) {
  %x = tensor.extract %t[] : tensor<i32>
  vector.print %x : i32
  return
}

// The index does not go with the minimum.
func.func @opposite(%x: tensor<3000xi32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %r:2 = linalg.generic #pick ins(%x : tensor<3000xi32>) outs(%zero, %zero : tensor<i32>, tensor<i32>) {
  ^bb0(%in: i32, %best: i32, %at: i32):
    %index = linalg.index 0 : index
    %i = arith.index_cast %index : index to i32
    %value = arith.minsi %in, %best : i32
    %takes = arith.cmpi sgt, %in, %best : i32
    %place = arith.select %takes, %i, %at : i32
    linalg.yield %value, %place : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  func.call @show(%r#0) : (tensor<i32>) -> ()
  func.call @show(%r#1) : (tensor<i32>) -> ()
  return
}

// Nor does it with a maximum in another order.
func.func @signs(%x: tensor<3000xi32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %r:2 = linalg.generic #pick ins(%x : tensor<3000xi32>) outs(%zero, %zero : tensor<i32>, tensor<i32>) {
  ^bb0(%in: i32, %best: i32, %at: i32):
    %index = linalg.index 0 : index
    %i = arith.index_cast %index : index to i32
    %value = arith.maxsi %in, %best : i32
    %takes = arith.cmpi ugt, %in, %best : i32
    %place = arith.select %takes, %i, %at : i32
    linalg.yield %value, %place : i32, i32
  } -> (tensor<i32>, tensor<i32>)
  func.call @show(%r#0) : (tensor<i32>) -> ()
  func.call @show(%r#1) : (tensor<i32>) -> ()
  return
}

// The last term.
func.func @last(%x: tensor<3000xi32>) {
  %zero = arith.constant dense<0> : tensor<i32>
  %r = linalg.reduce ins(%x : tensor<3000xi32>) outs(%zero : tensor<i32>) dimensions = [0]
    (%in: i32, %kept: i32) {
      %same = arith.cmpi eq, %in, %kept : i32
      %value = arith.select %same, %kept, %in : i32
      linalg.yield %value : i32
    }
  func.call @show(%r) : (tensor<i32>) -> ()
  return
}

func.func @main() {
  %x = tensor.generate {
  ^bb0(%i: index):
    %k = affine.apply affine_map<(i) -> ((i * 37) mod 101 - 50)>(%i)
    %term = arith.index_cast %k : index to i32
    tensor.yield %term : i32
  } : tensor<3000xi32>
  func.call @opposite(%x) : (tensor<3000xi32>) -> ()
  func.call @signs(%x) : (tensor<3000xi32>) -> ()
  func.call @last(%x) : (tensor<3000xi32>) -> ()
  return
}
