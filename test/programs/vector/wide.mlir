// Vectors so wide that a kernel works on them in loops. Each result is printed as a checksum that
// depends on the order of its elements.

func.func @print_checksum(%m: memref<48x40xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1920 = arith.constant 1920 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %flat = memref.collapse_shape %m [[0, 1]] : memref<48x40xi32> into memref<1920xi32>
  %sum = scf.for %i = %c0 to %c1920 step %c1 iter_args(%total = %zero) -> i32 {
    %x = memref.load %flat[%i] : memref<1920xi32>
    %scaled = arith.muli %total, %factor : i32
    %next = arith.addi %scaled, %x : i32
    scf.yield %next : i32
  }
  vector.print %sum : i32
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : memref<48x40xi32>
  %b = memref.alloc() : memref<48x40xi32>
  %totals = memref.alloc() : memref<3xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %step = vector.step : vector<1920xindex>
    %numbers = arith.index_cast %step : vector<1920xindex> to vector<1920xi32>
    %grid = vector.shape_cast %numbers : vector<1920xi32> to vector<48x40xi32>
    vector.transfer_write %grid, %a[%c0, %c0] : vector<48x40xi32>, memref<48x40xi32>
    %flat = memref.collapse_shape %b [[0, 1]] : memref<48x40xi32> into memref<1920xi32>
    vector.store %numbers, %flat[%c0] : memref<1920xi32>, vector<1920xi32>

    // Past both edges, transposed, and written over what it was read from.
    %padding = arith.constant -7 : i32
    %read = vector.transfer_read %a[%c3, %c1], %padding
      {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<48x40xi32>, vector<40x48xi32>
    %row = vector.load %a[%c1, %c0] : memref<48x40xi32>, vector<40xi32>
    %rows = vector.broadcast %row : vector<40xi32> to vector<48x40xi32>
    %turned = vector.transpose %read, [1, 0] : vector<40x48xi32> to vector<48x40xi32>
    %mixed = arith.xori %turned, %rows : vector<48x40xi32>
    vector.transfer_write %mixed, %a[%c1, %c3] : vector<48x40xi32>, memref<48x40xi32>

    // So many uses that a part of the formula gets an array.
    %x0 = arith.sitofp %numbers : vector<1920xi32> to vector<1920xf32>
    %half = arith.constant dense<0.5> : vector<1920xf32>
    %x1 = vector.fma %x0, %half, %x0 : vector<1920xf32>
    %x2 = vector.fma %x1, %half, %x1 : vector<1920xf32>
    %x3 = vector.fma %x2, %half, %x2 : vector<1920xf32>
    %x4 = vector.fma %x3, %half, %x3 : vector<1920xf32>
    %x5 = vector.fma %x4, %half, %x4 : vector<1920xf32>
    %sum = vector.reduction <add>, %x0 : vector<1920xf32> into f32
    %most = vector.reduction <maximumf>, %x5 : vector<1920xf32> into f32
    %one = vector.extract %x5[1000] : f32 from vector<1920xf32>
    %three = vector.from_elements %sum, %most, %one : vector<3xf32>
    vector.store %three, %totals[%c0] : memref<3xf32>, vector<3xf32>
    gpu.terminator
  }
  call @print_checksum(%a) : (memref<48x40xi32>) -> ()
  call @print_checksum(%b) : (memref<48x40xi32>) -> ()
  %three = vector.load %totals[%c0] : memref<3xf32>, vector<3xf32>
  vector.print %three : vector<3xf32>
  memref.dealloc %a : memref<48x40xi32>
  memref.dealloc %b : memref<48x40xi32>
  memref.dealloc %totals : memref<3xf32>
  return
}
