// RUN: tuff-opt %s --roll-wide-vectors --lower-vector --verify-diagnostics -o /dev/null

// Upstream verifies this, though it has no lowering for it.
gpu.module @m {
  gpu.func @k(%a: memref<2048xi32>, %i: index) kernel {
    %mask = vector.create_mask %i, %i : vector<1x2048xi1>
    %ones = arith.constant dense<1> : vector<1x2048xi32>
    // expected-error @below {{has a vector of higher rank than its memref}}
    vector.maskedstore %a[%i], %mask, %ones : memref<2048xi32>, vector<1x2048xi1>, vector<1x2048xi32>
    gpu.return
  }
}
