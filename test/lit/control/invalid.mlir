// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: i32) {
  // expected-error @below {{passes 1 operands to the arguments of its successor}}
  cf.br ^next(%x : i32)
^next:
  return
}

// -----
func.func @f(%x: i32) {
  // expected-error @below {{passes a value of type i32 as #0}}
  cf.switch %x : i32, [default: ^end, 1: ^next(%x : i32)]
^next(%y: f32):
  return
^end:
  return
}

// -----
func.func @f(%x: i32) {
  // expected-error @below {{needs 'case_operand_segments' to count}}
  "cf.switch"(%x)[^end, ^end] <{case_operand_segments = array<i32: 9>, case_values = dense<1> : vector<1xi32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
^end:
  return
}

// -----
func.func @f(%c: i1) {
  // expected-error @below {{needs an else region}}
  %r = scf.if %c -> i1 { scf.yield %c : i1 }
  return
}

// -----
func.func @f(%n: index) {
  %r = scf.for %i = %n to %n step %n iter_args(%x = %n) -> index {
    // expected-error @below {{passes 0 operands to the results of its parent}}
    scf.yield
  }
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{has 1 initial values, but 2 types}}
  %r:2 = scf.for %i = %n to %n step %n iter_args(%x = %n) -> (index, index) {}
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{needs an induction variable of type index}}
  "scf.for"(%n, %n, %n) ({ ^body(%i: i32): scf.yield }) : (index, index, index) -> ()
  return
}

// -----
func.func @f(%c: i1) {
  // expected-error @below {{needs 'scf.condition' as the terminator}}
  scf.while : () -> () { scf.yield } do { scf.yield }
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{duplicate case value 4}}
  scf.index_switch %n case 4 { scf.yield } case 4 { scf.yield } default {}
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{needs as many lower and upper bounds as steps}}
  scf.parallel (%i) = (%n, %n) to (%n) step (%n) {}
  return
}

// -----
func.func @f(%n: index, %x: f32) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {
    // expected-error @below {{to take two values of type f32}}
    scf.reduce(%x : f32) { ^combine(%a: f32, %b: f32): scf.reduce.return %n : index }
  }
  return
}

// -----
func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{must be a ranked tensor}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %m) -> memref<4xf32> {}
  return
}

// -----
func.func @f() {
  // expected-error @below {{cannot be the terminator of a region of 'func.func'}}
  scf.yield
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{needs 1 dimension and 1 symbol operands}}
  %r = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%n, %n)
  return
}

// -----
func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{has 1 indices for a memref of rank 2}}
  %r = affine.load %m[0] : memref<4x4xf32>
  return
}

// -----
func.func @f() {
  // expected-error @below {{needs a positive step, not 0}}
  affine.for %i = 0 to 4 step 0 {}
  return
}

// -----
func.func @f(%x: f32) {
  // expected-error @below {{has a reduction that does not suit result #0}}
  %r = affine.parallel (%i) = (0) to (4) reduce ("addi") -> f32 { affine.yield %x : f32 }
  return
}

// -----
func.func @f(%n: index) {
  // expected-error @below {{has 4 indices for a basis of 2 sizes}}
  %r:4 = affine.delinearize_index %n into (2, 3) : index, index, index, index
  return
}
