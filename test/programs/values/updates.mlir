// A tensor is a value: an update never shows through another name for the old one.

func.func @show(%t: tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ten = arith.constant 10 : i32
  %zero = arith.constant 0 : i32
  %n = tensor.dim %t, %c0 : tensor<?xi32>
  %digits = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
    %x = tensor.extract %t[%i] : tensor<?xi32>
    %shifted = arith.muli %sum, %ten : i32
    %next = arith.addi %shifted, %x : i32
    scf.yield %next : i32
  }
  vector.print %digits : i32
  return
}

// Recursive, so it is not inlined. It must leave its argument alone, and may return it twice.
func.func @stamp(%t: tensor<?xi32>, %n: index) -> (tensor<?xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %done, ^same, ^more
^same:
  return %t, %t : tensor<?xi32>, tensor<?xi32>
^more:
  %i = arith.subi %n, %c1 : index
  %nine = arith.constant 9 : i32
  %five = arith.constant 5 : i32
  %u = tensor.insert %nine into %t[%i] : tensor<?xi32>
  %a, %b = func.call @stamp(%u, %i) : (tensor<?xi32>, index) -> (tensor<?xi32>, tensor<?xi32>)
  %c = tensor.insert %five into %b[%i] : tensor<?xi32>
  return %a, %c : tensor<?xi32>, tensor<?xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %fixed = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %t = tensor.cast %fixed : tensor<6xi32> to tensor<?xi32>

  // The old value and a view of it outlive an insertion.
  %a = tensor.insert %seven into %t[%c0] : tensor<?xi32>
  %head = tensor.extract_slice %a[0] [%c3] [1] : tensor<?xi32> to tensor<?xi32>
  %b = tensor.insert %seven into %a[%c1] : tensor<?xi32>
  func.call @show(%t) : (tensor<?xi32>) -> ()
  func.call @show(%head) : (tensor<?xi32>) -> ()
  func.call @show(%b) : (tensor<?xi32>) -> ()

  // A slice moves within its own tensor, onto itself.
  %most = tensor.extract_slice %b[0] [%c5] [1] : tensor<?xi32> to tensor<?xi32>
  %shifted = tensor.insert_slice %most into %b[1] [%c5] [1] : tensor<?xi32> into tensor<?xi32>
  func.call @show(%shifted) : (tensor<?xi32>) -> ()

  // One tensor starts two carried values, which swap, and the loop reads it too.
  %x, %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%p = %shifted, %q = %shifted) -> (tensor<?xi32>, tensor<?xi32>) {
    %j = arith.subi %c5, %i : index
    %v = tensor.extract %shifted[%j] : tensor<?xi32>
    %u = tensor.insert %v into %p[%i] : tensor<?xi32>
    scf.yield %q, %u : tensor<?xi32>, tensor<?xi32>
  }
  func.call @show(%x) : (tensor<?xi32>) -> ()
  func.call @show(%y) : (tensor<?xi32>) -> ()

  // Each arm of a switch does something else with the carried value.
  %w:2 = scf.while (%k = %c0, %s = %y) : (index, tensor<?xi32>) -> (tensor<?xi32>, index) {
    %go = arith.cmpi ult, %k, %c5 : index
    scf.condition(%go) %s, %k : tensor<?xi32>, index
  } do {
  ^bb0(%s: tensor<?xi32>, %k: index):
    %r = scf.index_switch %k -> tensor<?xi32>
    case 0 {
      scf.yield %x : tensor<?xi32>
    }
    case 2 {
      scf.yield %s : tensor<?xi32>
    }
    case 3 {
      %tail = tensor.extract_slice %s[1] [%c5] [1] : tensor<?xi32> to tensor<?xi32>
      scf.yield %tail : tensor<?xi32>
    }
    default {
      %v = arith.index_cast %k : index to i32
      %u = tensor.insert %v into %s[%k] : tensor<?xi32>
      scf.yield %u : tensor<?xi32>
    }
    %next = arith.addi %k, %c1 : index
    scf.yield %next, %r : index, tensor<?xi32>
  }
  func.call @show(%w#0) : (tensor<?xi32>) -> ()
  func.call @show(%x) : (tensor<?xi32>) -> ()

  %is_five = arith.cmpi eq, %w#1, %c5 : index
  %chosen = arith.select %is_five, %x, %head : tensor<?xi32>
  %p, %q = func.call @stamp(%chosen, %c2) : (tensor<?xi32>, index) -> (tensor<?xi32>, tensor<?xi32>)
  func.call @show(%chosen) : (tensor<?xi32>) -> ()
  func.call @show(%p) : (tensor<?xi32>) -> ()
  func.call @show(%q) : (tensor<?xi32>) -> ()

  // Columns of a matrix have gaps between their rows, and nothing has no elements.
  %matrix = tensor.expand_shape %fixed [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %columns = tensor.extract_slice %matrix[0, 1] [2, %c2] [1, 1] : tensor<2x3xi32> to tensor<2x?xi32>
  %flat = tensor.collapse_shape %columns [[0, 1]] : tensor<2x?xi32> into tensor<?xi32>
  func.call @show(%flat) : (tensor<?xi32>) -> ()
  %odd = tensor.extract_slice %matrix[0, 1] [%c2, 1] [1, 1] : tensor<2x3xi32> to tensor<?xi32>
  func.call @show(%odd) : (tensor<?xi32>) -> ()
  %nothing = tensor.extract_slice %t[2] [%c0] [1] : tensor<?xi32> to tensor<?xi32>
  %e, %f = func.call @stamp(%nothing, %c0) : (tensor<?xi32>, index) -> (tensor<?xi32>, tensor<?xi32>)
  func.call @show(%f) : (tensor<?xi32>) -> ()
  return
}
