// Each kind of mistake that the parser finds.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{256 is out of range for 'i8'}}
func.func private @f() attributes {a = 256 : i8}

// -----

// expected-error @below {{-129 is out of range for 'i8'}}
func.func private @f() attributes {a = -129 : i8}

// -----

// expected-error @below {{-1 is out of range for 'ui8'}}
func.func private @f() attributes {a = -1 : ui8}

// -----

// expected-error @below {{is too large}}
func.func private @f() attributes {a = 18446744073709551616}

// -----

// expected-error @below {{1 needs a decimal point to be of type 'f32'}}
func.func private @f() attributes {a = 1 : f32}

// -----

// expected-error @below {{a float needs a decimal point}}
func.func private @f() attributes {a = 1e-5 : f32}

// -----

// expected-error @below {{1.5 is a float}}
func.func private @f() attributes {a = 1.5 : i32}

// -----

// expected-error @below {{is not a bit pattern of 'f16'}}
func.func private @f() attributes {a = 0x10000 : f16}

// -----

// expected-error @below {{needs dense<...> around it}}
func.func private @f() attributes {a = 1.0 : vector<4xf32>}

// -----

// expected-error @below {{this list has 2 elements}}
func.func private @f() attributes {a = dense<[[1], [2, 3]]> : vector<2x1xi8>}

// -----

// expected-error @below {{the brackets must nest 2 deep}}
func.func private @f() attributes {a = dense<[1, 2]> : vector<2x1xi8>}

// -----

// expected-error @below {{the string has 3 bytes}}
func.func private @f() attributes {a = dense<"0x010203"> : vector<2xi16>}

// -----

// expected-error @below {{pairs of hex digits}}
func.func private @f() attributes {a = dense<"0x0g"> : vector<1xi8>}

// -----

// expected-error @below {{need a static shape}}
func.func private @f() attributes {a = dense<1> : tensor<?xi8>}

// -----

// expected-error @below {{duplicate key 'b'}}
func.func private @f() attributes {a = {b, b}}

// -----

// expected-error @below {{unknown escape}}
func.func private @f() attributes {a = "\q"}

// -----

// expected-error @below {{must be ASCII}}
func.func private @f() attributes {a = “text”}

// -----

// expected-error @below {{expected one of none}}
func.func private @f() attributes {a = #arith.fastmath<quick>}

// -----

// expected-error @below {{expected ')', found '>'}}
func.func private @f() attributes {a = #other.thing<(a>)}

// -----

// expected-error @below {{not affine}}
func.func private @f() attributes {a = affine_map<(i, j) -> (i * j)>}

// -----

// expected-error @below {{'k' is not a dimension or a symbol}}
func.func private @f() attributes {a = affine_map<(i) -> (k)>}

// -----

// expected-error @below {{the layout has rank 2, but the memref has rank 1}}
func.func private @f(memref<4xf32, strided<[1, 1]>>)

// -----

// expected-error @below {{must be positive}}
func.func private @f(vector<0xf32>)

// -----

// expected-error @below {{undefined alias '!missing'}}
func.func private @f(!missing)

// -----

// expected-error @below {{cannot be part of a spirv type}}
func.func private @f(!spirv.array<4 x index>)

// -----

// expected-error @below {{either every member}}
func.func private @f(!spirv.struct<(f32 [0], f32)>)

// -----

#a = 1
// expected-error @below {{redefinition of alias '#a'}}
#a = 2

// -----

// expected-error @below {{undefined alias '#nowhere'}}
func.func private @f() loc(#nowhere)

// -----

func.func @f(%x: i32) {
// expected-error @below {{expected ':', found 'i32'}}
  %y = arith.addi %x, %x i32
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{has 1 result, but 2 named}}
  %y, %z = arith.addi %x, %x : i32
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{'%x' has no result #1}}
  %y = arith.addi %x#1, %x : i32
  return
}

// -----

func.func @f(%c: i1) {
  scf.if %c {
    %inner = arith.constant 1 : i32
  }
// expected-error @below {{use of undefined value '%inner'}}
  %y = arith.addi %inner, %inner : i32
  return
}

// -----

func.func @f() -> i32 {
// expected-error @below {{use of undefined value '%x'}}
  return %x : i32
}
func.func @g(%x: i32) {
  return
}

// -----

func.func @f() -> i32 {
  cf.br ^b
^a:
// expected-error @below {{'%x' is used as 'i32', but its type is 'i64'}}
  return %x : i32
^b:
  %x = arith.constant 1 : i64
  cf.br ^a
}

// -----

func.func @f() {
  cf.br ^a
^a:
  return
// expected-error @below {{redefinition of '^a'}}
^a:
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{has no property 'saturate'}}
  %y = "arith.addi"(%x, %x) <{saturate}> : (i32, i32) -> i32
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{has 2 operands for 1 type}}
  %y = "arith.addi"(%x, %x) : (i32) -> i32
  return
}

// -----

func.func @f() {
// expected-error @below {{needs 'operandSegmentSizes'}}
  %m = "memref.alloc"() : () -> memref<f32>
  return
}

// -----

// expected-error @below {{starts with its alignment}}
{-# dialect_resources: {builtin: {a: "0x03000000"}} #-}
