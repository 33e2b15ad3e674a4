// A loop whose end depends on an unsigned minimum, which in the first turn is one of constants.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    %stop = arith.index_cast %tx : index to i32
    %float = arith.uitofp %stop : i32 to f32
    %bits = arith.bitcast %float : f32 to i32
    cf.br ^turn(%zero, %stop : i32, i32)
  ^turn(%i: i32, %limit: i32):
    %is_early = arith.cmpi ugt, %limit, %i : i32
    cf.cond_br %is_early, ^end(%bits : i32), ^step
  ^step:
    %next = arith.addi %i, %one : i32
    %least = arith.minui %next, %three : i32
    %is_below = arith.cmpi ne, %least, %three : i32
    %m = arith.minui %next, %one : i32
    %wraps = arith.cmpi ne, %m, %one : i32
    %false = arith.constant false
    %goes_on = arith.select %wraps, %false, %is_below : i1
    cf.cond_br %goes_on, ^turn(%next, %zero : i32, i32), ^end(%zero : i32)
  ^end(%last: i32):
    memref.store %last, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %result = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %result : vector<4xi32>
  return
}
