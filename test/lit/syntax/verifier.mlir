// Each rule that holds for every op, and those of the builtin and func dialects.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f(%x: i32) {
// expected-error @below {{needs 2 operands, but has 1}}
  %y = "arith.addi"(%x) : (i32) -> i32
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{result #0 must be 'i32', but is 'i64'}}
  %y = "arith.addi"(%x, %x) : (i32, i32) -> i64
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{needs the attribute 'predicate'}}
  %y = "arith.cmpi"(%x, %x) : (i32, i32) -> i1
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{attribute 'predicate' must be a case of its enumeration}}
  %y = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i32, i32) -> i1
  return
}

// -----

func.func @f(%c: i1) {
// expected-error @below {{needs 2 regions, but has 1}}
  "scf.if"(%c) ({}) : (i1) -> ()
  return
}

// -----

func.func @f() {
// expected-error @below {{must be the last op of its block}}
  return
  return
}

// -----

// expected-error @below {{has an empty block}}
func.func @f(%x: i32) {
}

// -----

func.func @f() {
// expected-error @below {{operand #0 does not dominate this use}}
  %y = arith.addi %y, %y : i32
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c, ^a, ^b
^a:
  %x = arith.constant 1 : i32
  cf.br ^b
^b:
// expected-error @below {{does not dominate this use}}
  %y = arith.addi %x, %x : i32
  cf.br ^a
}

// -----

%x = arith.constant 1 : i32
func.func @f() -> i32 {
// expected-error @below {{is defined outside the function}}
  return %x : i32
}

// -----

func.func @f() {
^entry:
// expected-error @below {{branches to the entry block}}
  cf.br ^entry
}

// -----

func.func private @f()
// expected-error @below {{redefinition of symbol '@f'}}
func.func private @f()

// -----

func.func @f() {
// expected-error @below {{must be directly inside a module}}
  func.func private @g()
  return
}

// -----

// expected-error @below {{must be declared 'private'}}
func.func @f()

// -----

// expected-error @below {{needs 'i32' as argument #0}}
"func.func"() <{function_type = (i32) -> (), sym_name = "f"}> ({
  "func.return"() : () -> ()
}) : () -> ()

// -----

// expected-error @below {{needs a dialect's prefix}}
module attributes {plain} {}

// -----

func.func private @sum(f32)
func.func @f(%x: f32) {
// expected-error @below {{did you mean '@sum'?}}
  call @sun(%x) : (f32) -> ()
  return
}

// -----

func.func private @g(f32)
func.func @f(%x: i32) {
// expected-error @below {{argument #0 is 'i32', but the callee takes 'f32'}}
  call @g(%x) : (i32) -> ()
  return
}

// -----

func.func @f() {
// expected-error @below {{but the function is '() -> ()'}}
  %g = constant @f : (i1) -> ()
  return
}

// -----

// expected-error @below {{needs 8 bytes of the resource 'a', which has 4}}
memref.global @g : memref<2xi32> = dense_resource<a>
{-# dialect_resources: {builtin: {a: "0x0400000001000000"}} #-}
