// RUN: split-file %s %t
// RUN: tuff-opt %t/good.mlir --mlir-print-debuginfo | tuff-opt --mlir-print-debuginfo | FileCheck %s
// RUN: not tuff-opt %t/bad.mlir 2>&1 | FileCheck %s --check-prefix=BAD

//--- good.mlir
// CHECK-DAG: #[[CALLEE:.*]] = loc("a.py":1:2 to 3:4)
// CHECK-DAG: #[[NAMED:.*]] = loc("f"(#[[CALLEE]]))
// CHECK-DAG: #[[NOWHERE:.*]] = loc(unknown)
// CHECK-DAG: #[[CALL:.*]] = loc(callsite(#[[NAMED]] at #[[NOWHERE]]))
// CHECK-DAG: #[[FUSED:.*]] = loc(fused<"why">[#[[CALLEE]], #[[NOWHERE]]])
// CHECK: arith.addi {{.*}} loc(#[[CALL]])
// CHECK: return loc(#[[FUSED]])
#early = loc("a.py":1:2 to 3:4)
func.func @f(%x: i32 loc(#late)) {
  %y = arith.addi %x, %x : i32 loc(#late)
  return loc(fused<"why">[#early, unknown])
}
#late = loc(callsite("f"(#early) at unknown))

//--- bad.mlir
// BAD: bad.mlir:4:8: error: 'arith.addf' op operand #0 must be a float
// BAD: model.py:12:5: note:
func.func @f(%x: i32) {
  %y = arith.addf %x, %x : i32 loc(#late)
  return
}
#late = loc("layer"("model.py":12:5))
