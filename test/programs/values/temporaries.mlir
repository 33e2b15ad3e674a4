// Chains of products that share an arena, at sizes on both sides of the planner's guess, and work on
// weights in a loop, in a branch that is never taken and beside state.
ml_program.global private @weight(dense<[[0, 1], [1, 1]]> : tensor<2x2xi32>) : tensor<2x2xi32>
ml_program.global private mutable @state(dense<[[1, 0], [0, 1]]> : tensor<2x2xi32>) : tensor<2x2xi32>

func.func @product(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %a, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %b, %c1 : tensor<?x?xi32>
  %zeros = tensor.splat %zero[%rows, %columns] : tensor<?x?xi32>
  %r = linalg.matmul ins(%a, %b : tensor<?x?xi32>, tensor<?x?xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @ramp(%rows: index, %columns: index) -> tensor<?x?xi32> {
  %r = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %sum = arith.addi %i, %j : index
    %x = arith.index_cast %sum : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

func.func @chain(%m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %a = func.call @ramp(%m, %n) : (index, index) -> tensor<?x?xi32>
  %b = func.call @ramp(%n, %m) : (index, index) -> tensor<?x?xi32>
  %mm = func.call @product(%a, %b) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %nn = func.call @product(%b, %a) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %mn = func.call @product(%mm, %a) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %again = func.call @product(%mn, %nn) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %last = func.call @product(%mm, %again) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce {arith.addi} ins(%last : tensor<?x?xi32>) outs(%zero : tensor<i32>) dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<i32>
  vector.print %total : i32
  return
}

func.func @step(%divides: i1) {
  %c1 = arith.constant 1 : index
  %zeros = arith.constant dense<0> : tensor<2x2xi32>
  %w = ml_program.global_load_const @weight : tensor<2x2xi32>
  %square = linalg.matmul ins(%w, %w : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  %factor = scf.if %divides -> tensor<2x2xi32> {
    %quotient = arith.divsi %square, %w : tensor<2x2xi32>
    scf.yield %quotient : tensor<2x2xi32>
  } else {
    scf.yield %square : tensor<2x2xi32>
  }
  %old = ml_program.global_load @state : tensor<2x2xi32>
  %new = linalg.matmul ins(%old, %factor : tensor<2x2xi32>, tensor<2x2xi32>) outs(%zeros : tensor<2x2xi32>) -> tensor<2x2xi32>
  ml_program.global_store @state = %new : tensor<2x2xi32>
  %corner = tensor.extract %new[%c1, %c1] : tensor<2x2xi32>
  vector.print %corner : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c90 = arith.constant 90 : index
  func.call @chain(%c3, %c90) : (index, index) -> ()
  func.call @chain(%c90, %c3) : (index, index) -> ()
  func.call @chain(%c0, %c3) : (index, index) -> ()
  scf.for %i = %c0 to %c3 step %c1 {
    %never = arith.cmpi eq, %i, %c90 : index
    func.call @step(%never) : (i1) -> ()
  }
  return
}
