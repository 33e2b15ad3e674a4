// A function that a kernel calls reads and writes the host's globals, not copies of them.
memref.global "private" @scale : memref<i32> = dense<1>
memref.global "private" @out : memref<4xi32> = dense<0>

func.func @scaled(%x: i32) -> i32 {
  %global = memref.get_global @scale : memref<i32>
  %scale = memref.load %global[] : memref<i32>
  %product = arith.muli %x, %scale : i32
  return %product : i32
}

func.func @put(%i: index) {
  %x = arith.index_cast %i : index to i32
  %y = call @scaled(%x) : (i32) -> i32
  %out = memref.get_global @out : memref<4xi32>
  memref.store %y, %out[%i] : memref<4xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %ten = arith.constant 10 : i32
  %scale = memref.get_global @scale : memref<i32>
  memref.store %ten, %scale[] : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    func.call @put(%i) : (index) -> ()
    gpu.terminator
  }
  %out = memref.get_global @out : memref<4xi32>
  %all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
