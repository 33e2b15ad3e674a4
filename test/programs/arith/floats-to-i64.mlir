// f32 to i64 around the edges of its words, and five times the last bit of each result, which
// NVIDIA's driver 580 gets wrong for a direct conversion.

memref.global "private" @for_fptosi : memref<17xf32> = dense<[
    0.00, -0.00, 0.75, -0.75, 1.00, 2.50, -3.50, 6.00, 16777215.00, 2147483648.00,
    -2147483648.00, 4294967040.00, 4294967296.00, -4294967808.00, 1099511758848.00,
    9223371487098961920.00, -9223372036854775808.00]>

func.func @fptosi() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 17 : index
  %floats = memref.get_global @for_fptosi : memref<17xf32>
  %wholes = memref.alloca() : memref<17xi64>
  %marks = memref.alloca() : memref<17xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {
    %x = memref.load %floats[%i] : memref<17xf32>
    %whole = arith.fptosi %x : f32 to i64
    memref.store %whole, %wholes[%i] : memref<17xi64>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {
    %x = memref.load %floats[%i] : memref<17xf32>
    %whole = arith.fptosi %x : f32 to i64
    %one = arith.constant 1 : i64
    %five = arith.constant 5 : i32
    %last_bit = arith.andi %whole, %one : i64
    %word = arith.trunci %last_bit : i64 to i32
    %mark = arith.muli %word, %five : i32
    memref.store %mark, %marks[%i] : memref<17xi32>
    gpu.terminator
  }
  %all_wholes = vector.load %wholes[%c0] : memref<17xi64>, vector<17xi64>
  %all_marks = vector.load %marks[%c0] : memref<17xi32>, vector<17xi32>
  vector.print %all_wholes : vector<17xi64>
  vector.print %all_marks : vector<17xi32>
  return
}

memref.global "private" @for_fptoui : memref<15xf32> = dense<[
    0.00, -0.00, 0.75, -0.75, 1.00, 2.50, 6.00, 16777215.00, 2147483648.00, 4294967040.00,
    4294967296.00, 1099511758848.00, 9223371487098961920.00, 9223372036854775808.00,
    18446742974197923840.00]>

func.func @fptoui() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = arith.constant 15 : index
  %floats = memref.get_global @for_fptoui : memref<15xf32>
  %wholes = memref.alloca() : memref<15xi64>
  %marks = memref.alloca() : memref<15xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {
    %x = memref.load %floats[%i] : memref<15xf32>
    %whole = arith.fptoui %x : f32 to i64
    memref.store %whole, %wholes[%i] : memref<15xi64>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %count, %sy = %c1, %sz = %c1) {
    %x = memref.load %floats[%i] : memref<15xf32>
    %whole = arith.fptoui %x : f32 to i64
    %one = arith.constant 1 : i64
    %five = arith.constant 5 : i32
    %last_bit = arith.andi %whole, %one : i64
    %word = arith.trunci %last_bit : i64 to i32
    %mark = arith.muli %word, %five : i32
    memref.store %mark, %marks[%i] : memref<15xi32>
    gpu.terminator
  }
  %all_wholes = vector.load %wholes[%c0] : memref<15xi64>, vector<15xi64>
  %all_marks = vector.load %marks[%c0] : memref<15xi32>, vector<15xi32>
  vector.print %all_wholes : vector<15xi64>
  vector.print %all_marks : vector<15xi32>
  return
}

func.func @main() {
  call @fptosi() : () -> ()
  call @fptoui() : () -> ()
  return
}
