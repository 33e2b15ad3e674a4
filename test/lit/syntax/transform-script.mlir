// A transform script is left out, with a warning, and the ops beside it are kept.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics | FileCheck %s --implicit-check-not=transform.yield

// CHECK: func.func @before
func.func @before() {
  return
}
module attributes {transform.with_named_sequence} {
  // expected-warning @below {{this transform script is left out}}
  transform.named_sequence private @declared(!transform.any_op {transform.readonly}) -> !transform.any_op
  // expected-warning @below {{this transform script is left out}}
  transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) attributes {note = "}"} {
    %0 = transform.structured.match ops{["func.func"]} in %root : (!transform.any_op) -> !transform.op<"func.func">
    transform.apply_patterns to %0 {
      transform.apply_patterns.canonicalization
    } : !transform.op<"func.func">
    transform.yield
  }
}
// CHECK: func.func @after
func.func @after() {
  return
}

// -----

// expected-warning @below {{this transform script is left out}}
transform.sequence failures(propagate) {
// expected-error @below {{expected the end of the transform script}}
^bb0(%root: !transform.any_op):
