// One thread prints scalars of every width, after an assertion that holds.
// REQUIRES: shaderFloat64
func.func @show(%byte: i8, %long: i64, %index: index, %float: f32, %double: f64) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %is_inside = arith.cmpi ult, %tx, %index : index
    cf.assert %is_inside, "a thread lies outside"
    %is_second = arith.cmpi eq, %tx, %c1 : index
    scf.if %is_second {
      %int = arith.extsi %byte : i8 to i32
      gpu.printf "no arguments\n"
      gpu.printf "%d %lld %lld %.2f %.12f\n", %int, %long, %index, %float, %double
          : i32, i64, index, f32, f64
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %byte = arith.constant -5 : i8
  %long = arith.constant -81985529216486895 : i64
  %index = arith.constant 70000 : index
  %float = arith.constant 2.25 : f32
  %double = arith.constant 0.333333333333 : f64
  call @show(%byte, %long, %index, %float, %double) : (i8, i64, index, f32, f64) -> ()
  return
}
