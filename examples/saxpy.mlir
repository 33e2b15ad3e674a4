// y = 2 x + y on the GPU. Run it with: tuff-run examples/saxpy.mlir
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 8 : index
  %a = arith.constant 2.0 : f32
  %hundred = arith.constant 100.0 : f32
  %x = memref.alloc() : memref<8xf32>
  %y = memref.alloc() : memref<8xf32>
  scf.for %i = %c0 to %count step %c1 {
    %integer = arith.index_cast %i : index to i32
    %float = arith.sitofp %integer : i32 to f32
    memref.store %float, %x[%i] : memref<8xf32>
    memref.store %hundred, %y[%i] : memref<8xf32>
  }

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%sx = %count, %sy = %c1, %sz = %c1) {
    %xi = memref.load %x[%i] : memref<8xf32>
    %yi = memref.load %y[%i] : memref<8xf32>
    %result = math.fma %a, %xi, %yi fastmath<contract> : f32
    memref.store %result, %y[%i] : memref<8xf32>
    gpu.terminator
  }

  %all = vector.load %y[%c0] : memref<8xf32>, vector<8xf32>
  vector.print %all : vector<8xf32>
  memref.dealloc %x : memref<8xf32>
  memref.dealloc %y : memref<8xf32>
  return
}
