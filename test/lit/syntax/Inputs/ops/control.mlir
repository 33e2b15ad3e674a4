// Every op of the builtin, func, cf, scf and affine dialects.

module @named attributes {my.note = "kept"} {
  func.func private @declared(i32 {my.a}, f32) -> (i1 {my.b = 1 : i8})
  func.func nested @twice(%x: i32 {llvm.noundef}) -> (i32, i32) attributes {no_inline} {
    return %x, %x : i32, i32
  }
  func.func @calls(%x: i32) -> ((i32) -> (i32, i32)) {
    %0:2 = call @twice(%x) {no_inline} : (i32) -> (i32, i32)
    %f = constant @twice : (i32) -> (i32, i32)
    %1:2 = call_indirect %f(%0#1) : (i32) -> (i32, i32)
    %2:2 = builtin.unrealized_conversion_cast %x : i32 to f32, i8
    %3 = builtin.unrealized_conversion_cast to f32
    return %f : (i32) -> (i32, i32)
  }
}

func.func @branches(%c: i1, %x: i32, %f: f32) -> i32 {
  cf.assert %c, "a \"quoted\" word"
  cf.cond_br %c weights([1, 9]), ^choose(%x, %f : i32, f32), ^late
^use:
  cf.br ^exit(%later : i32)
^choose(%y: i32, %g: f32):
  cf.switch %y : i32, [
    default: ^exit(%x : i32),
    -1: ^late,
    42: ^choose(%y, %g : i32, f32)
  ]
^late:
  %later = arith.constant 1 : i32
  cf.switch %x : i32, [
    default: ^use
  ]
^exit(%r: i32):
  return %r : i32
}

func.func @loops(%n: index, %i: i32, %f: f32) {
  scf.for %k = %n to %n step %n {
  } {my.note}
  %0:2 = scf.for unsigned %k = %i to %i step %i iter_args(%a = %f, %b = %n) -> (f32, index) : i32 {
    scf.yield %a, %b : f32, index
  }
  %1 = scf.while (%a = %i, %b = %f) : (i32, f32) -> f32 {
    %c = arith.cmpi ne, %a, %i : i32
    scf.condition(%c) %b : f32
  } do {
  ^bb0(%b: f32):
    scf.yield %i, %b : i32, f32
  } attributes {my.note}
  return
}

func.func @choices(%c: i1, %n: index, %f: f32) {
  scf.if %c {
  }
  %0 = scf.if %c -> f32 {
    scf.yield %f : f32
  } else {
    scf.yield %f : f32
  } {my.note}
  %1 = scf.index_switch %n {my.note} -> f32
  case 2 {
    scf.yield %f : f32
  }
  case -5 {
    scf.yield %0 : f32
  }
  default {
    scf.yield %f : f32
  }
  scf.index_switch %n
  default {
  }
  %2 = scf.execute_region -> f32 no_inline {
    cf.br ^next
  ^next:
    scf.yield %f : f32
  }
  return
}

func.func @parallel_loops(%n: index, %f: f32) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  } {mapping = [#gpu.loop_dim_map<processor = block_x, map = (d0) -> (d0), bound = (d0) -> (d0)>]}
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%f) -> f32 {
    scf.reduce(%f : f32) {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
  }
  scf.forall (%i, %j) in (%n, 4) {
  } {mapping = [#gpu.thread<y>, #gpu.thread<x>]}
  scf.forall (%i) = (1) to (%n) step (2) {
    scf.forall.in_parallel {
    }
  }
  return
}

func.func @affine_values(%n: index) {
  %0 = affine.apply affine_map<(d)[s] -> (d * s - d floordiv 3)>(%n)[%n]
  %1 = affine.min affine_map<(d) -> (d, 8)>(%n)
  %2 = affine.max affine_map<()[s] -> (s ceildiv 2, -1)>()[%n] {my.note}
  %3:3 = affine.delinearize_index %n into (4, %n, 2) : index, index, index
  %4:2 = affine.delinearize_index %n into (4) : index, index
  %5 = affine.linearize_index disjoint [%n, %0] by (%n, 8) : index
  %6 = affine.linearize_index [%n, %0] by (8) : index
  return
}

func.func @affine_accesses(%m: memref<8x8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    affine.for %j = max affine_map<(d) -> (d, 1)>(%i) to min affine_map<()[s] -> (s, 8)>()[%n] step 2 {
      %x = affine.load %m[%i + 1, %j mod 4 + symbol(%n)] : memref<8x8xf32>
      affine.store %x, %m[%j, 0] {my.note} : memref<8x8xf32>
      %v = affine.vector_load %m[%i, %i] : memref<8x8xf32>, vector<2xf32>
      affine.vector_store %v, %m[%i, -%j + 6] : memref<8x8xf32>, vector<2xf32>
      affine.prefetch %m[%i, %j], write, locality<2>, data : memref<8x8xf32>
    }
  }
  return
}

func.func @affine_control(%n: index, %f: f32) {
  %0 = affine.for %i = -2 to %n iter_args(%a = %f) -> f32 {
    %1 = affine.if affine_set<(d)[s] : (d >= 2, s - d == 0)>(%i)[%n] -> f32 {
      affine.yield %a : f32
    } else {
      affine.yield %f : f32
    }
    affine.if affine_set<(d) : (d <= 3)>(%i) {
    }
    affine.yield %1 : f32
  }
  %2 = affine.parallel (%i, %j) = (0, max(symbol(%n), 1)) to (min(8, symbol(%n)), 9) step (1, 2) reduce ("addf") -> f32 {
    affine.yield %f : f32
  }
  return
}
