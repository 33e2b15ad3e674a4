// A loaded global keeps its value through later stores, and updates in place show only once stored.
ml_program.global private mutable @cache(dense<0> : tensor<4x2xi32>) : tensor<4x2xi32>
ml_program.global private mutable @other(dense<[[1, 2], [3, 4], [5, 6], [7, 8]]> : tensor<4x2xi32>) : tensor<4x2xi32>
ml_program.global private mutable @count(0 : index) : index
ml_program.global private @row(dense<[10, 20]> : tensor<2xi32>) : tensor<2xi32>

#same = affine_map<(i) -> (i)>
#both = affine_map<(i, j) -> (i, j)>

func.func private @printMemrefI32(tensor<*xi32>)

func.func @show(%t: tensor<4x2xi32>) {
  %any = tensor.cast %t : tensor<4x2xi32> to tensor<*xi32>
  func.call @printMemrefI32(%any) : (tensor<*xi32>) -> ()
  return
}

func.func @append() {
  %c1 = arith.constant 1 : index
  %n = ml_program.global_load @count : index
  %next = arith.addi %n, %c1 : index
  %factor = arith.index_cast %next : index to i32
  %row = ml_program.global_load_const @row : tensor<2xi32>
  %empty = tensor.empty() : tensor<2xi32>
  %scaled = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel"]}
      ins(%row : tensor<2xi32>) outs(%empty : tensor<2xi32>) {
  ^bb0(%x: i32, %unused: i32):
    %y = arith.muli %x, %factor : i32
    linalg.yield %y : i32
  } -> tensor<2xi32>
  %old = ml_program.global_load @cache : tensor<4x2xi32>
  %new = tensor.insert_slice %scaled into %old[%n, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<4x2xi32>
  ml_program.global_store @cache = %new : tensor<4x2xi32>
  ml_program.global_store @count = %next : index
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %mark = arith.constant -1 : i32

  // Across calls that store.
  func.call @append() : () -> ()
  %first = ml_program.global_load @cache : tensor<4x2xi32>
  scf.for %i = %c1 to %c3 step %c1 {
    func.call @append() : () -> ()
  }
  func.call @show(%first) : (tensor<4x2xi32>) -> ()

  // A swap.
  %a = ml_program.global_load @cache : tensor<4x2xi32>
  %b = ml_program.global_load @other : tensor<4x2xi32>
  ml_program.global_store @cache = %b : tensor<4x2xi32>
  ml_program.global_store @other = %a : tensor<4x2xi32>

  // A load between an update and its store.
  %c = ml_program.global_load @cache : tensor<4x2xi32>
  %d = tensor.insert %mark into %c[%c0, %c0] : tensor<4x2xi32>
  %e = ml_program.global_load @cache : tensor<4x2xi32>
  %corner = tensor.extract %e[%c0, %c0] : tensor<4x2xi32>
  vector.print %corner : i32
  ml_program.global_store @cache = %d : tensor<4x2xi32>

  // An update that is never stored, and one that reads the rows which it overwrites.
  %f = ml_program.global_load @other : tensor<4x2xi32>
  %g = tensor.insert %mark into %f[%c1, %c1] : tensor<4x2xi32>
  %empty = tensor.empty() : tensor<4x2xi32>
  %reversed = linalg.generic {indexing_maps = [affine_map<(i, j) -> (3 - i, j)>, #both], iterator_types = ["parallel", "parallel"]}
      ins(%f : tensor<4x2xi32>) outs(%empty : tensor<4x2xi32>) {
  ^bb0(%x: i32, %unused: i32):
    linalg.yield %x : i32
  } -> tensor<4x2xi32>
  ml_program.global_store @other = %reversed : tensor<4x2xi32>
  func.call @show(%g) : (tensor<4x2xi32>) -> ()
  %h = ml_program.global_load @cache : tensor<4x2xi32>
  func.call @show(%h) : (tensor<4x2xi32>) -> ()
  %k = ml_program.global_load @other : tensor<4x2xi32>
  func.call @show(%k) : (tensor<4x2xi32>) -> ()
  return
}
