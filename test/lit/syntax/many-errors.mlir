// Each independent error is reported, and none that only follows from another.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics -o /dev/null

// expected-error @below {{expected a type, found 'f33'}}
!lost = memref<4xf33>

func.func private @uses_alias(!lost)

// expected-error @below {{expected ':', found 'i32'}}
func.func @bad_header(%x i32) {
  return
}

func.func @syntax(%x: i32, %m: memref<4xi32>, %n: index) -> i32 {
  // expected-error @below {{unknown op 'arith.adi'}}
  %a = arith.adi %x,
         %x : i32
  %b = arith.muli %a, %a : i32
  // expected-error @below {{'%x' is used as 'f32'}}
  %c = arith.addf %x, %x : f32
  scf.for %i = %n to %n step %n {
    // expected-error @below {{use of undefined value '%typo'}}
    memref.store %typo, %m[%i] : memref<4xi32>
    memref.store %typo, %m[%i] : memref<4xi32>
    // expected-error @below {{needs 1 subscript}}
    %d = memref.load %m[] : memref<4xi32>
  }
  // expected-error @below {{unexpected character ';'}}
  %e = arith.addi %x, %x : i32;
  call @bad_header(%x) : (i32) -> ()
  return %b : i32
}

func.func @same_name_later(%x: f32, %c: i1) {
  scf.if %c {
    // expected-error @below {{unknown op 'math.ex'}}
    %y = math.ex %x : f32
    %z = arith.negf %y : f32
  } else {
    %y = math.exp %x : f32
  }
  return
}

func.func @inside_a_faulty_loop(%x: f32, %n: index) {
  // expected-error @below {{use of undefined value '%end'}}
  scf.for %i = %n to %end step %n {
    // expected-error @below {{must be a signless integer}}
    %y = arith.addi %x, %x : f32
  }
  return
}

func.func @rules(%x: f32) -> i32 {
  // expected-error @below {{must be a signless integer}}
  %a = arith.addi %x, %x : f32
  // expected-error @below {{the result must be wider}}
  %b = arith.extf %x : f32 to f16
  // expected-error @below {{is 'f32', but}}
  return %x : f32
}

// -----

// After a brace too many there is no telling what was meant.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32 }
  %b = arith.addi %a, %a : i32
  return %b : i32
// expected-error @below {{expected an op, found '}'}}
}
