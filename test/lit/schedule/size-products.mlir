// A body may multiply a dynamic size by anything: only tensors are limited to 2^30 elements.
// RUN: tuff-run %s --entry=hash --input 2000 --device=interpreter | FileCheck %s
// RUN: tuff-run %s --entry=hash --input 2000 --require-device | FileCheck %s
// CHECK: 5327525959584512

// Nor does it matter where a read that is not made would go.
// RUN: tuff-run %s --entry=far --input 3 --require-device | FileCheck %s --check-prefix=FAR
// FAR: 7

func.func @far(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7 : i32
  %start = arith.constant 1000000000 : index
  %empty = tensor.empty(%n, %n) : tensor<?x?xi32>
  %x = tensor.insert %seven into %empty[%c0, %c0] : tensor<?x?xi32>
  %moved = tensor.generate %n, %n {
  ^bb0(%i: index, %j: index):
    %row = arith.subi %i, %start : index
    %is_inside = arith.cmpi ult, %row, %n : index
    %element = scf.if %is_inside -> i32 {
      %read = tensor.extract %x[%row, %j] : tensor<?x?xi32>
      scf.yield %read : i32
    } else {
      scf.yield %seven : i32
    }
    tensor.yield %element : i32
  } : tensor<?x?xi32>
  %first = tensor.extract %moved[%c0, %c0] : tensor<?x?xi32>
  return %first : i32
}

func.func @hash(%n: index) -> index {
  %golden = arith.constant 2654435761 : index
  %square = arith.muli %n, %n : index
  %cube = arith.muli %square, %n : index
  %terms = tensor.generate %n {
  ^bb0(%i: index):
    %flipped = arith.subi %n, %i : index
    %scaled = arith.muli %flipped, %golden : index
    %rest = affine.apply affine_map<(i)[n] -> ((n * 7654321 + i) mod 1000003)>(%i)[%n]
    %mixed = arith.xori %scaled, %rest : index
    %term = arith.addi %mixed, %cube : index
    tensor.yield %term : index
  } : tensor<?xindex>
  %zero = arith.constant dense<0> : tensor<index>
  %sum = linalg.reduce { arith.addi } ins(%terms : tensor<?xindex>) outs(%zero : tensor<index>) dimensions = [0]
  %total = tensor.extract %sum[] : tensor<index>
  return %total : index
}
