#next = affine_map<(d0) -> (d0 + 1)>
func.func private @unused() {
  call @ring() : () -> ()
  return
}
func.func private @ring() {
  call @unused() : () -> ()
  return
}
memref.global "private" @used : memref<i32>
memref.global "private" @spare : memref<i32>
func.func @f(%i: index loc("a.py":1:2)) -> (tensor<4xi32>, tensor<4xi32>, tensor<2xi32>, index, index, memref<i32>) {
  %listed = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %splat = arith.constant dense<7> : tensor<4xi32>
  %blob = arith.constant dense_resource<w> : tensor<2xi32>
  %a = affine.apply #next(%i)
  %b = affine.apply #next(%i)
  %halves:2 = builtin.unrealized_conversion_cast %a : index to i32, i32
  %wide = builtin.unrealized_conversion_cast %halves#0, %halves#1 : i32, i32 to i64
  %back = builtin.unrealized_conversion_cast %wide : i64 to index
  %m = memref.get_global @used : memref<i32>
  cf.br ^end(%b : index)
^end(%j: index loc(#late)):
  return %listed, %splat, %blob, %back, %j, %m : tensor<4xi32>, tensor<4xi32>, tensor<2xi32>, index, index, memref<i32>
}
#late = loc("b.py":3:4)
{-#
  dialect_resources: { builtin: { w: "0x040000000100000002000000" } },
  external_resources: { mine: { blob: "0x0400000001", flag: true, text: "hi" } }
#-}
