// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{has the index 4 for a dimension of size 4}}
  %0 = vector.extract %v[4] : f32 from vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<2x4xf32>) {
  // expected-error @below {{needs its result to have type 'vector<4xf32>', not 'f32'}}
  %0 = vector.extract %v[1] : f32 from vector<2x4xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{has 2 elements, but 'vector<3xf32>' has 3}}
  %0 = vector.from_elements %x, %x : vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{a slice of 3 at offset 2 that does not fit}}
  %0 = vector.extract_strided_slice %v {offsets = [2], sizes = [3], strides = [1]} : vector<4xf32> to vector<3xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{only a dimension of size 1 can be stretched}}
  %0 = vector.broadcast %v : vector<2xf32> to vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{the numbers of elements differ}}
  %0 = vector.shape_cast %v : vector<4xf32> to vector<2x3xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{the numbers of bits differ}}
  %0 = vector.bitcast %v : vector<4xf32> to vector<4xi16>
  return
}

// -----

func.func @f(%v: vector<2x2xf32>) {
  // expected-error @below {{needs a permutation of the 2 dimensions}}
  %0 = vector.transpose %v, [1, 1] : vector<2x2xf32> to vector<2x2xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{picks element 8, but its operands have 8}}
  %0 = vector.shuffle %v, %v [8] : vector<4xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%v: vector<4xf32>) {
  // expected-error @below {{cannot combine values of type 'f32' with 'xor'}}
  %0 = vector.reduction <xor>, %v : vector<4xf32> into f32
  return
}

// -----

func.func @f(%v: vector<2x3xf32>, %x: f32) {
  // expected-error @below {{reduces dimension 2 of a vector of rank 2}}
  %0 = vector.multi_reduction <add>, %v, %x [2] : vector<2x3xf32> to f32
  return
}

// -----

func.func @f(%u: vector<3xf32>, %v: vector<4xf32>, %x: f32) {
  // expected-error @below {{gives iterator 0 the sizes 3 and 4}}
  %0 = vector.contract {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]} %u, %v, %x : vector<3xf32>, vector<4xf32> into f32
  return
}

// -----

func.func @f(%m: memref<8xf32, strided<[2]>>, %i: index) {
  // expected-error @below {{the last stride must be 1}}
  %0 = vector.load %m[%i] : memref<8xf32, strided<[2]>>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8x8xf32>, %i: index, %x: f32) {
  // expected-error @below {{must be 0 or a distinct dimension}}
  %0 = vector.transfer_read %m[%i, %i], %x {permutation_map = affine_map<(i, j) -> (i + j)>} : memref<8x8xf32>, vector<4xf32>
  return
}

// -----

func.func @f(%m: memref<8xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{cannot have a broadcast}}
  vector.transfer_write %v, %m[%i] {permutation_map = affine_map<(i) -> (0)>} : vector<4xf32>, memref<8xf32>
  return
}

// -----

func.func @f(%mask: vector<3xi1>, %v: vector<4xf32>) {
  // expected-error @below {{needs its mask to have type 'vector<4xi1>'}}
  %0 = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<3xi1> -> f32
  return
}

// -----

func.func @f(%mask: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error @below {{cannot mask 'arith.addf'}}
  %0 = vector.mask %mask { arith.addf %v, %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}
