// RUN: tuff-opt --split-input-file --verify-diagnostics %s

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{must have the result type memref<2x4xf32, strided<[4, 1], offset: 4>>}}
  %0 = memref.subview %m[1, 0] [2, 4] [1, 1] : memref<4x4xf32> to memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<4x4xf32>) {
  // expected-error @below {{needs 2 values for its offsets, but has 1}}
  %0 = memref.subview %m[1] [2] [1] : memref<4x4xf32> to memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{reaches element 4 of dimension 0, whose size is 4}}
  %0 = memref.subview %m[0] [3] [2] : memref<4xf32> to memref<3xf32, strided<[2]>>
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{must have the result type memref<2xf32, strided<[1], offset: 1>>}}
  %0 = memref.reinterpret_cast %m to offset: [1], sizes: [2], strides: [1] : memref<4xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32, strided<[4, 1]>>) {
  // expected-error @below {{not contiguous}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[4, 1]>> into memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32>) {
  // expected-error @below {{list the 2 dimensions of memref<2x2xf32> in order}}
  %0 = memref.collapse_shape %m [[1, 0]] : memref<2x2xf32> into memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  // expected-error @below {{has types that disagree}}
  %0 = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<6xf32> into memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<2x2xf32>) {
  // expected-error @below {{needs a permutation of 2 dimensions}}
  %0 = memref.transpose %m (i, j) -> (i, i) : memref<2x2xf32> to memref<2x2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index) {
  // expected-error @below {{needs a 1-D memref of i8}}
  %0 = memref.view %m[%i][] : memref<8xf32> to memref<2xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %shape: memref<3xi32>) {
  // expected-error @below {{needs a shape of length 2}}
  %0 = memref.reshape %m(%shape) : (memref<8xf32>, memref<3xi32>) -> memref<2x4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  // expected-error @below {{incompatible memref<4xf32>}}
  %0 = memref.cast %m : memref<8xf32> to memref<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %n: memref<4xf32>) {
  // expected-error @below {{needs one shape and element type}}
  memref.copy %m, %n : memref<8xf32> to memref<4xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{needs 1 operands for the dynamic sizes}}
  %0 = memref.alloc() : memref<?xf32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{power of two, not 3}}
  %0 = memref.alloca() {alignment = 3} : memref<f32>
  return
}

// -----

func.func @f() {
  // expected-error @below {{is not a memref.global}}
  %0 = memref.get_global @nothing : memref<f32>
  return
}

// -----

func.func @f(%m: memref<i32>, %x: i32) {
  // expected-error @below {{cannot apply 'addf' to i32}}
  %0 = memref.atomic_rmw addf %x, %m[] : (i32, memref<i32>) -> i32
  return
}

// -----

func.func @f(%m: memref<4xf32>) {
  // expected-error @below {{must give a memref<f32> and 3 indices}}
  %0:2 = memref.extract_strided_metadata %m : memref<4xf32> -> memref<f32>, index
  return
}

// -----

func.func @f(%m: memref<i32>) {
  %0 = memref.generic_atomic_rmw %m[] : memref<i32> {
  ^bb0(%old: i32):
    // expected-error @below {{has side effects}}
    %other = memref.load %m[] : memref<i32>
    memref.atomic_yield %other : i32
  }
  return
}
