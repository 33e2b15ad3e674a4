// Host control flow: recursion, indirect calls, loops that swap what they carry, switches, and a
// graph of blocks with two ways into its loop.
func.func @fib(%n: i32) -> i32 {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %small = arith.cmpi slt, %n, %c2 : i32
  cf.cond_br %small, ^done(%n : i32), ^split
^split:
  %n1 = arith.subi %n, %c1 : i32
  %n2 = arith.subi %n, %c2 : i32
  %a = func.call @fib(%n1) : (i32) -> i32
  %b = func.call @fib(%n2) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
^done(%result: i32):
  return %result : i32
}

// Deep enough to move the stack, with a value of each frame alive across the call.
func.func @depth(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %more = arith.cmpi sgt, %n, %c0 : i32
  %total = scf.if %more -> i32 {
    %less = arith.subi %n, %c1 : i32
    %below = func.call @depth(%less) : (i32) -> i32
    %sum = arith.addi %below, %n : i32
    scf.yield %sum : i32
  } else {
    scf.yield %c0 : i32
  }
  return %total : i32
}

func.func @swap(%a: vector<2xi32>, %b: f32) -> (f32, vector<2xi32>) {
  return %b, %a : f32, vector<2xi32>
}

func.func @zigzag(%odd: i1, %n: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c100 = arith.constant 100 : i32
  cf.cond_br %odd, ^triple(%n : i32), ^add(%n : i32)
^triple(%x: i32):
  %tripled = arith.muli %x, %c3 : i32
  cf.br ^add(%tripled : i32)
^add(%y: i32):
  %added = arith.addi %y, %c3 : i32
  %again = arith.cmpi slt, %added, %c100 : i32
  cf.cond_br %again, ^triple(%added : i32), ^done
^done:
  return %added : i32
}

func.func @name_of(%n: i8) -> i32 {
  %other = arith.constant 0 : i32
  %minus = arith.constant 10 : i32
  %seven = arith.constant 20 : i32
  cf.switch %n : i8, [default: ^done(%other : i32), -1: ^done(%minus : i32), 7: ^done(%seven : i32)]
^done(%name: i32):
  return %name : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %fifteen = arith.constant 15 : i32
  %deep = arith.constant 20000 : i32
  %true = arith.constant true
  %false = arith.constant false

  %fib = func.constant @fib : (i32) -> i32
  %depth = func.constant @depth : (i32) -> i32
  %0 = func.call_indirect %fib(%fifteen) : (i32) -> i32
  vector.print %0 : i32
  %chosen = arith.select %false, %fib, %depth : (i32) -> i32
  %1 = func.call_indirect %chosen(%deep) : (i32) -> i32
  vector.print %1 : i32

  %pair = arith.constant dense<[3, 4]> : vector<2xi32>
  %half = arith.constant 0.5 : f32
  %2:2 = func.call @swap(%pair, %half) : (vector<2xi32>, f32) -> (f32, vector<2xi32>)
  vector.print %2#0 : f32
  vector.print %2#1 : vector<2xi32>

  %3:3 = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %one, %b = %two, %c = %fifteen) -> (i32, i32, i32) {
    scf.yield %c, %a, %b : i32, i32, i32
  }
  vector.print %3#0 : i32
  vector.print %3#1 : i32
  vector.print %3#2 : i32

  // As signed numbers these bounds are 100 and -56.
  %from = arith.constant 100 : i8
  %to = arith.constant 200 : i8
  %by = arith.constant 40 : i8
  scf.for unsigned %i = %from to %to step %by : i8 {
    vector.print %i : i8
  }
  scf.for %i = %to to %by step %by : i8 {
    vector.print %i : i8
  }

  %4:2 = scf.while (%a = %one, %b = %one) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi slt, %a, %fifteen : i32
    scf.condition(%more) %b, %a : i32, i32
  } do {
  ^bb0(%x: i32, %y: i32):
    %sum = arith.addi %x, %y : i32
    scf.yield %x, %sum : i32, i32
  }
  vector.print %4#0 : i32

  scf.for %i = %c0 to %c4 step %c1 {
    %picked = scf.index_switch %i -> i32
    case 1 { scf.yield %fifteen : i32 }
    case 3 { scf.yield %two : i32 }
    default { scf.yield %one : i32 }
    vector.print %picked : i32
  }

  %5 = func.call @zigzag(%true, %two) : (i1, i32) -> i32
  %6 = func.call @zigzag(%false, %two) : (i1, i32) -> i32
  vector.print %5 : i32
  vector.print %6 : i32
  %minus_one = arith.constant -1 : i8
  %7 = func.call @name_of(%minus_one) : (i8) -> i32
  %8 = func.call @name_of(%by) : (i8) -> i32
  vector.print %7 : i32
  vector.print %8 : i32
  return
}
