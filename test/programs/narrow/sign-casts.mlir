// The casts that TOSA leaves between signed, unsigned and signless integers, on memrefs and tensors.
memref.global "private" @x : memref<4xui8> = dense<[1, 127, 128, 250]>
func.func @memrefs() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xui8>
  %bytes = builtin.unrealized_conversion_cast %x : memref<4xui8> to memref<4xi8>
  %y = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.load %bytes[%i] : memref<4xi8>
    %twice = arith.addi %a, %a : i8
    memref.store %twice, %bytes[%i] : memref<4xi8>
    %b = memref.load %bytes[%i] : memref<4xi8>
    %wide = arith.extui %b : i8 to i32
    memref.store %wide, %y[%i] : memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %y[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

func.func @main() {
  func.call @memrefs() : () -> ()
  %x = arith.constant dense<[1, 200, 127, 255]> : tensor<4xui8>
  %plain = builtin.unrealized_conversion_cast %x : tensor<4xui8> to tensor<4xi8>
  %twice = arith.addi %plain, %plain : tensor<4xi8>
  %signed = builtin.unrealized_conversion_cast %twice : tensor<4xi8> to tensor<4xsi8>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %one = tensor.extract %signed[%i] : tensor<4xsi8>
    vector.print %one : si8
  }
  return
}
