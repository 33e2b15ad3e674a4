// What the tests of tuff/program.h call. Each vector has at most 64 elements.
memref.global "private" constant @bias : memref<64xf32> {tuff.extern}
memref.global "private" @doubled : memref<64xf32> = uninitialized
memref.global "private" @total : memref<64xf32> = dense<0.0>

func.func private @add(%x: memref<?xf32>, %y: memref<?xf32>, %factor: f32, %sum: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  gpu.launch blocks(%i, %j, %k) in (%gi = %n, %gj = %c1, %gk = %c1)
             threads(%a, %b, %c) in (%ga = %c1, %gb = %c1, %gc = %c1) {
    %p = memref.load %x[%i] : memref<?xf32>
    %q = memref.load %y[%i] : memref<?xf32>
    %scaled = arith.mulf %q, %factor : f32
    %r = arith.addf %p, %scaled : f32
    memref.store %r, %sum[%i] : memref<?xf32>
    gpu.terminator
  }
  return
}

func.func private @double_bias() attributes {tuff.initializer} {
  %one = arith.constant 1.0 : f32
  %fixed_bias = memref.get_global @bias : memref<64xf32>
  %fixed_doubled = memref.get_global @doubled : memref<64xf32>
  %bias = memref.cast %fixed_bias : memref<64xf32> to memref<?xf32>
  %doubled = memref.cast %fixed_doubled : memref<64xf32> to memref<?xf32>
  call @add(%bias, %bias, %one, %doubled) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  return
}

// Gives (x + factor * x) + (x + 2 * bias), and adds that to the total.
func.func @step(%x: memref<?xf32>, %factor: f32) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c256 = arith.constant 256 : index
  %one = arith.constant 1.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %fixed_doubled = memref.get_global @doubled : memref<64xf32>
  %fixed_total = memref.get_global @total : memref<64xf32>
  %doubled = memref.cast %fixed_doubled : memref<64xf32> to memref<?xf32>
  %total = memref.cast %fixed_total : memref<64xf32> to memref<?xf32>
  %arena = memref.alloc() {tuff.tensor} : memref<512xi8>
  %left = memref.view %arena[%c0][%n] : memref<512xi8> to memref<?xf32>
  %right = memref.view %arena[%c256][%n] : memref<512xi8> to memref<?xf32>
  %result = memref.alloc(%n) {tuff.tensor} : memref<?xf32>
  call @add(%x, %x, %factor, %left) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  call @add(%x, %doubled, %one, %right) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  call @add(%left, %right, %one, %result) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  call @add(%result, %total, %one, %total) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  memref.dealloc %arena : memref<512xi8>
  return %result : memref<?xf32>
}

func.func @accumulate(%x: memref<?xf32>, %sum: memref<?xf32>) {
  %one = arith.constant 1.0 : f32
  call @add(%x, %sum, %one, %sum) : (memref<?xf32>, memref<?xf32>, f32, memref<?xf32>) -> ()
  return
}

func.func @get_total(%i: index) -> f32 {
  %total = memref.get_global @total : memref<64xf32>
  %value = memref.load %total[%i] : memref<64xf32>
  return %value : f32
}

func.func @set_total(%i: index, %value: f32) {
  %total = memref.get_global @total : memref<64xf32>
  memref.store %value, %total[%i] : memref<64xf32>
  return
}

func.func @set_doubled(%i: index, %value: f32) {
  %doubled = memref.get_global @doubled : memref<64xf32>
  memref.store %value, %doubled[%i] : memref<64xf32>
  return
}

func.func @whole_total() -> memref<64xf32> {
  %total = memref.get_global @total : memref<64xf32>
  return %total : memref<64xf32>
}

func.func @require_positive(%x: memref<1xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1)
             threads(%a, %b, %c) in (%ga = %c1, %gb = %c1, %gc = %c1) {
    %zero = arith.constant 0.0 : f32
    %value = memref.load %x[%c0] : memref<1xf32>
    %is_positive = arith.cmpf ogt, %value, %zero : f32
    cf.assert %is_positive, "it is not positive"
    gpu.terminator
  }
  return
}

func.func private @reverse(memref<?xf32>) -> memref<?xf32>

func.func @reversed_step(%x: memref<?xf32>) -> memref<?xf32> {
  %one = arith.constant 1.0 : f32
  %y = call @step(%x, %one) : (memref<?xf32>, f32) -> memref<?xf32>
  %z = call @reverse(%y) : (memref<?xf32>) -> memref<?xf32>
  return %z : memref<?xf32>
}
