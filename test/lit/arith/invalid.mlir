// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f(%i: i32) {
  // expected-error @below {{the result must be wider}}
  %0 = arith.extsi %i : i32 to i8
  return
}

// -----

func.func @f(%h: f16) {
  // expected-error @below {{the result must be narrower}}
  %0 = arith.truncf %h : f16 to bf16
  return
}

// -----

func.func @f(%v: vector<2xi32>) {
  // expected-error @below {{to have the same shape}}
  %0 = arith.sitofp %v : vector<2xi32> to vector<3xf32>
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @below {{exactly one of them must be an index}}
  %0 = arith.index_cast %i : i32 to i64
  return
}

// -----

func.func @f(%x: index) {
  // expected-error @below {{exactly one of them must be an index}}
  %0 = index.casts %x : index to index
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @below {{their widths must be equal}}
  %0 = arith.bitcast %i : i32 to f16
  return
}

// -----

func.func @f(%x: index) {
  // expected-error @below {{an index has no fixed width}}
  %0 = arith.bitcast %x : index to i64
  return
}

// -----

func.func @f(%v: vector<2xi32>, %c: vector<3xi1>) {
  // expected-error @below {{needs a condition that is i1 or has the shape of}}
  %0 = arith.select %c, %v, %v : vector<3xi1>, vector<2xi32>
  return
}

// -----

func.func @f(%h: f16, %v: vector<2xi32>) {
  // expected-error @below {{to have the same shape}}
  %0 = math.fpowi %h, %v : f16, vector<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a value of its result type}}
  %0 = "arith.constant"() <{value = 1 : i64}> : () -> i32
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs a number or dense elements}}
  %0 = arith.constant "one"
  return
}
