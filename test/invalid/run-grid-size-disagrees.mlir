// ERROR: 12 known_grid_size
// The kernel is promised two workgroups, and the launch asks for three.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @pair() kernel attributes {known_grid_size = array<i32: 2, 1, 1>} {
      gpu.return
    }
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    gpu.launch_func @kernels::@pair blocks in (%c3, %c1, %c1) threads in (%c1, %c1, %c1)
    return
  }
}
