// RUN: tuff-opt %s --split-input-file --lower-vulkan-launches --verify-diagnostics

// expected-error @+1 {{is filled from weights}}
memref.global "private" constant @weight : memref<4xf32> {tuff.extern}

// -----

func.func private @vulkanLaunch(index, index, index, vector<2xf32>)

func.func @main(%n: index, %pair: vector<2xf32>) {
  // expected-error @+1 {{only numbers and ranked memrefs of them pass through LLVM}}
  call @vulkanLaunch(%n, %n, %n, %pair) {spirv_blob = "", spirv_entry_point = "k"} : (index, index, index, vector<2xf32>) -> ()
  return
}

// -----

// expected-error @+2 {{is nested}}
func.func private @outer()
module @inner {}
