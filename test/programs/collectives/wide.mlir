// Collectives on i64 and f64, whose words must carry into each other. A row for each thread.
// REQUIRES: shaderFloat64
func.func private @printMemrefI64(memref<*xi64>)

memref.global "private" constant @wide_x : memref<10xi64> = dense<[-3049312258317, -156374987606,
    2736562283105, -2267437320287, 625499950424, 3518437221135, -1485562382257, 1407374888454,
    -3596624714938, -703687444227]>
func.func @wide() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 10 : index
  %xs = memref.get_global @wide_x : memref<10xi64>
  %out = memref.alloc() : memref<10x6xi64>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<10xi64>
    %one = arith.constant 1 : i32
    %size = gpu.subgroup_size : index
    %width = arith.index_cast %size : index to i32
    %f64 = arith.sitofp %x : i64 to f64
    %sum = gpu.subgroup_reduce add %x cluster(size = 4) : (i64) -> i64
    %least = gpu.subgroup_reduce minsi %x cluster(size = 2) : (i64) -> i64
    %across, %valid = gpu.shuffle xor %x, %one, %width : i64
    %most_f64 = gpu.subgroup_reduce maximumf %f64 cluster(size = 4) : (f64) -> f64
    %most = arith.fptosi %most_f64 : f64 to i64
    %total = gpu.all_reduce add %x uniform {} : (i64) -> i64
    %total_f64 = gpu.all_reduce add %f64 uniform {} : (f64) -> f64
    %same_total = arith.fptosi %total_f64 : f64 to i64
    %all = vector.from_elements %sum, %least, %across, %most, %total, %same_total : vector<6xi64>
    vector.store %all, %out[%row, %c0] : memref<10x6xi64>, vector<6xi64>
    gpu.terminator
  }
  %any = memref.cast %out : memref<10x6xi64> to memref<*xi64>
  call @printMemrefI64(%any) : (memref<*xi64>) -> ()
  return
}

func.func @main() {
  call @wide() : () -> ()
  return
}
