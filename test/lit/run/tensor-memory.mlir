// The interpreter frees tensors as it goes, and updates them in place. Otherwise the first function
// would take 1 GB, and the second would copy 64 GB.
// UNSUPPORTED: sanitizers
// DEFINE: %{run} = ulimit -d 100000 && tuff-run %s --device=interpreter --entry

// RUN: %{run} garbage | FileCheck %s --check-prefix=GARBAGE
// GARBAGE: {{^}}999{{$}}
func.func @garbage() -> index {
  %c0 = arith.constant 0 : index
  %start = tensor.empty() : tensor<131072xindex>
  %last = affine.for %i = 0 to 1000 iter_args(%t = %start) -> tensor<131072xindex> {
    %new = tensor.splat %i : tensor<131072xindex>
    affine.yield %new : tensor<131072xindex>
  }
  %x = tensor.extract %last[%c0] : tensor<131072xindex>
  return %x : index
}

// RUN: %{run} chain | FileCheck %s --check-prefix=CHAIN
// CHAIN: {{^}}89999{{$}}
// CHAIN-NEXT: {{^}}0{{$}}
func.func @chain() -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %end = arith.constant 89999 : index
  %zeros = tensor.splat %c0 : tensor<90000xindex>
  %counted = scf.for %i = %c0 to %end step %c1 iter_args(%t = %zeros) -> tensor<90000xindex> {
    %count = tensor.extract %t[%i] : tensor<90000xindex>
    %more = arith.addi %count, %c1 : index
    %next = arith.addi %i, %c1 : index
    %new = tensor.insert %more into %t[%next] : tensor<90000xindex>
    scf.yield %new : tensor<90000xindex>
  }
  %x = tensor.extract %counted[%end] : tensor<90000xindex>
  %y = tensor.extract %zeros[%c1] : tensor<90000xindex>
  return %x, %y : index, index
}
