// If the word that carries %is_large is 0 or 1, NVIDIA's compiler tests a register that nothing has
// set, and the last loop runs to -1. It is reduced from random kernel 303825; a shorter form of it
// does not show the fault.

// RUN: tuff-run %s --target=native,+index64 -O0 | FileCheck %s
// RUN: tuff-opt %s -O0 --target=default,-losesLoopResults --vulkan-pipeline=until=workarounds \
// RUN:   | FileCheck %s --check-prefix=WORD
// CHECK: ( 2, 2 )

// WORD:      scf.index_switch
// WORD:      [[SIZE:%[0-9]+]] = arith.index_castui %{{[0-9]+}} : index to i32
// WORD-NEXT: [[WORD:%[0-9]+]] = arith.select %{{[0-9]+}}, [[SIZE]], %c0_i32
// WORD-NEXT: scf.while {{.*}} = [[WORD]],

func.func @count(%rows: memref<3x128xf64>, %out: memref<128xi32>, %large: index) {
  %c1 = arith.constant 1 : index
  %groups = arith.constant 2 : index
  %columns = arith.constant 5 : index
  %one = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %columns, %sy = %one, %sz = %c1)
             workgroup(%shared : memref<64xi32, #gpu.address_space<workgroup>>) {
    %private = memref.alloca() : memref<4xf32>
    %false = arith.constant false
    %true = arith.constant true
    %short = arith.constant 0 : i16
    %zero = arith.constant 0 : i32
    %c0 = arith.constant 0 : index
    %none = arith.constant 0.0 : f32
    %0 = arith.index_cast %bx : index to i32
    %1 = arith.index_castui %large : index to i64
    %2 = arith.constant 4294967287 : index
    %3, %4, %5, %6 = scf.while (%7 = %zero, %8 = %zero, %9 = %short, %10 = %2) : (i32, i32, i16, index) -> (i32, i32, i16, index) {
    scf.condition(%false) %7, %8, %9, %10 : i32, i32, i16, index
    } do {
    ^bb0(%11: i32, %12: i32, %13: i16, %14: index):
      %15 = arith.sitofp %0 : i32 to f32
      %16 = arith.constant 3 : i32
      %17, %18, %19, %20 = scf.while (%21 = %zero, %22 = %15, %23 = %zero, %24 = %16) : (i32, f32, i32, i32) -> (i32, f32, i32, i32) {
        %25 = arith.extf %22 : f32 to f64
        %26, %27, %28 = scf.if %true -> (i32, f64, f32) {
          %29 = arith.constant 3 : index
          %30 = arith.remui %large, %29 : index
          memref.store %25, %rows[%30, %bx] : memref<3x128xf64>
          %31 = arith.constant 1 : index
          memref.store %22, %private[%31] : memref<4xf32>
          scf.yield %zero, %25, %22 : i32, f64, f32
        } else {
          scf.yield %zero, %25, %none : i32, f64, f32
        }
        %32 = arith.fptosi %28 : f32 to i32
        %33 = arith.constant -2.6250 : f32
        %34 = arith.constant 0 : i32
        scf.condition(%false) %32, %33, %34, %zero : i32, f32, i32, i32
      } do {
    ^bb0(%35: i32, %36: f32, %37: i32, %38: i32):
        scf.yield %35, %36, %12, %38 : i32, f32, i32, i32
      }
      %39 = arith.constant 5 : index
      scf.yield %20, %20, %13, %39 : i32, i32, i16, index
    }
    %40 = arith.constant 4294967294 : i64
    %is_large = arith.cmpi sge, %1, %40 : i64
    %41, %42, %43 = scf.index_switch %c0 -> i32, i32, index
    case 4294967297 {
      %44 = arith.constant 0 : index
      scf.yield %zero, %zero, %44 : i32, i32, index
    }
    case 17179869188 {
      scf.yield %zero, %zero, %bx : i32, i32, index
    }
    case 12884901891 {
      scf.yield %zero, %zero, %c0 : i32, i32, index
    }
    default {
      scf.yield %zero, %zero, %6 : i32, i32, index
    }
    %45 = arith.constant 4294967296 : i64
    %46 = vector.from_elements %45, %1, %1, %1, %1, %1, %1, %1 : vector<8xi64>
    %47 = arith.constant 3 : i32
    %48, %49, %50, %left = scf.while (%51 = %zero, %52 = %46, %53 = %is_large, %54 = %47) : (i32, vector<8xi64>, i1, i32) -> (i32, vector<8xi64>, i1, i32) {
      %55 = arith.constant 0 : i32
      %56 = arith.cmpi sgt, %54, %55 : i32
      %57 = arith.ori %is_large, %53 : i1
      %58 = arith.andi %56, %57 : i1
      %59 = arith.constant 1 : i32
      %60 = arith.subi %54, %59 : i32
      scf.condition(%58) %51, %52, %is_large, %60 : i32, vector<8xi64>, i1, i32
    } do {
    ^bb0(%61: i32, %62: vector<8xi64>, %63: i1, %64: i32):
      scf.yield %61, %62, %is_large, %64 : i32, vector<8xi64>, i1, i32
    }
    %65 = arith.index_castui %43 : index to i32
    memref.store %65, %shared[%tx] : memref<64xi32, #gpu.address_space<workgroup>>
    memref.store %left, %out[%bx] : memref<128xi32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %rows = memref.alloc() : memref<3x128xf64>
  %out = memref.alloc() : memref<128xi32>
  %large = arith.constant -4294967296 : index
  call @count(%rows, %out, %large) : (memref<3x128xf64>, memref<128xi32>, index) -> ()
  %c0 = arith.constant 0 : index
  %left = vector.load %out[%c0] : memref<128xi32>, vector<2xi32>
  vector.print %left : vector<2xi32>
  return
}
