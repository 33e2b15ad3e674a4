// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{must have the scope Subgroup}}
  %0 = spirv.GroupNonUniformElect <Workgroup> : i1
  return
}

// -----

func.func @f(%i: i32) {
  // expected-error @below {{takes a cluster size with ClusteredReduce}}
  %0 = spirv.GroupNonUniformIAdd <Subgroup> <ClusteredReduce> %i : i32 -> i32
  return
}

// -----

func.func @f(%i: i32, %f: f32) {
  // expected-error @below {{needs a constant power of two}}
  %0 = spirv.GroupNonUniformFAdd <Subgroup> <ClusteredReduce> %f cluster_size(%i) : f32, i32 -> f32
  return
}

// -----

func.func @f(%b: i1) {
  // expected-error @below {{needs its ballot to be a vector<4xi32>}}
  %0 = spirv.GroupNonUniformBallot <Subgroup> %b : vector<2xi32>
  return
}

// -----

func.func @f(%i: i32, %f: f32) {
  // expected-error @below {{needs the constant 0, 1 or 2}}
  %0 = spirv.GroupNonUniformQuadSwap <Subgroup> %f %i : f32, i32
  return
}
