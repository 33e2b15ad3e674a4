// Vectors are read from tensors and written to them, as upstream's vectorizer leaves them.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %padding = arith.constant -1 : i32
  %t = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %squares = arith.muli %t, %t : tensor<2x3xi32>
  %past = vector.transfer_read %squares[%c1, %c1], %padding : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %past : vector<2x3xi32>

  %column = vector.transfer_read %squares[%c0, %c2], %padding
      {in_bounds = [true], permutation_map = affine_map<(i, j) -> (i)>} : tensor<2x3xi32>, vector<2xi32>
  %new = scf.for %j = %c0 to %c2 step %c1 iter_args(%old = %t) -> tensor<2x3xi32> {
    %lanes = arith.subi %c2, %j : index
    %mask = vector.create_mask %lanes : vector<2xi1>
    %next = vector.mask %mask {
      vector.transfer_write %column, %old[%j, %c1] : vector<2xi32>, tensor<2x3xi32>
    } : vector<2xi1> -> tensor<2x3xi32>
    scf.yield %next : tensor<2x3xi32>
  }
  %0 = vector.transfer_read %new[%c0, %c0], %padding : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %0 : vector<2x3xi32>
  %1 = vector.transfer_read %t[%c0, %c0], %padding : tensor<2x3xi32>, vector<2x3xi32>
  vector.print %1 : vector<2x3xi32>

  // A gather's offsets run on into other rows.
  %offsets = arith.constant dense<[-2, 0, 9, 3]> : vector<4xindex>
  %wanted = arith.constant dense<[true, true, false, true]> : vector<4xi1>
  %others = vector.broadcast %padding : i32 to vector<4xi32>
  %2 = vector.gather %squares[%c0, %c2] [%offsets], %wanted, %others
      : tensor<2x3xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %2 : vector<4xi32>
  return
}
