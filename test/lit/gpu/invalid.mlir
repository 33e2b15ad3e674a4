// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @below {{must be in a module with the attribute 'gpu.container_module'}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @below {{needs a memref in workgroup memory as workgroup attribution #0}}
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) workgroup(%w: memref<4xf32, #gpu.address_space<private>>) { gpu.terminator }
  return
}

// -----

func.func @f() {
  // expected-error @below {{memref<?xf32>}}
  %0 = gpu.alloc () : memref<?xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>, %b: memref<5xf32>) {
  // expected-error @below {{has another shape or element type}}
  gpu.memcpy %a, %b : memref<4xf32>, memref<5xf32>
  return
}

// -----

func.func @f(%a: memref<4xf32>) {
  // expected-error @below {{takes an unranked memref}}
  gpu.host_register %a : memref<4xf32>
  return
}

// -----

func.func @f(%v: vector<2xf32>) {
  // expected-error @below {{prints integers, indices and floats}}
  gpu.printf "%f", %v : vector<2xf32>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs a power of two as its 'cluster_size', not 3}}
  %0 = gpu.subgroup_reduce add %x cluster(size = 3) : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs an offset from 0 to 7, not 8}}
  %0:2 = gpu.rotate %x, 8, 8 : f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{needs either an operation, such as 'add', or a body}}
  %0 = gpu.all_reduce %x {} : (f32) -> f32
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{takes a lane with 'specific_lane'}}
  %0 = gpu.subgroup_broadcast %x, specific_lane : f32
  return
}

// -----

func.func @f(%a: !gpu.mma_matrix<8x4xf16, "AOp">, %b: !gpu.mma_matrix<8x8xf16, "BOp">, %c: !gpu.mma_matrix<8x8xf16, "COp">) {
  // expected-error @below {{cannot multiply}}
  %0 = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<8x4xf16, "AOp">, !gpu.mma_matrix<8x8xf16, "BOp"> -> !gpu.mma_matrix<8x8xf16, "COp">
  return
}

// -----

func.func @f(%c: !gpu.mma_matrix<8x8xf16, "COp">) {
  // expected-error @below {{has 1 operands, but 'addf' takes 2}}
  %0 = gpu.subgroup_mma_elementwise addf %c : (!gpu.mma_matrix<8x8xf16, "COp">) -> !gpu.mma_matrix<8x8xf16, "COp">
  return
}
