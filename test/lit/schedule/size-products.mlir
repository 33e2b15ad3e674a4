// A body may multiply a dynamic size by anything: only tensors are limited to 2^30 elements.
// RUN: tuff-run %s --entry=hash --input 2000 --device=interpreter | FileCheck %s
// RUN: tuff-run %s --entry=hash --input 2000 --require-device | FileCheck %s
// CHECK: 5327525959584512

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
