// Branches that no structured language writes: a jump out of two loops, a second back edge, a
// switch that falls through, a value used far from its loop, and a barrier where paths join.
module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)
  gpu.module @kernels {
    func.func @search(%seed: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %three = arith.constant 3 : i32
      %seven = arith.constant 7 : i32
      cf.br ^outer(%zero, %seed : i32, i32)
    ^outer(%i: i32, %sum: i32):
      %more = arith.cmpi slt, %i, %three : i32
      %next_i = arith.addi %i, %one : i32
      cf.cond_br %more, ^inner(%zero, %sum : i32, i32), ^done(%sum : i32)
    ^inner(%j: i32, %x: i32):
      %next_j = arith.addi %j, %one : i32
      %scaled = arith.muli %x, %three : i32
      %y = arith.addi %scaled, %next_j : i32
      %kind = arith.remsi %y, %seven : i32
      cf.switch %kind : i32, [
        default: ^latch(%y : i32),
        0: ^found,
        1: ^outer(%next_i, %y : i32, i32),
        2: ^falls,
        5: ^falls
      ]
    ^falls:
      %negated = arith.subi %zero, %y : i32
      cf.br ^latch(%negated : i32)
    ^latch(%z: i32):
      %again = arith.cmpi slt, %next_j, %three : i32
      cf.cond_br %again, ^inner(%next_j, %z : i32, i32), ^outer(%next_i, %z : i32, i32)
    ^unreached:
      cf.br ^latch(%zero : i32)
    ^found:
      %place = arith.muli %next_i, %scaled : i32
      %valid = arith.cmpi sge, %j, %zero : i32
      cf.cond_br %valid, ^done(%place : i32), ^never
    ^never:
      ub.unreachable
    ^done(%result: i32):
      return %result : i32
    }

    gpu.func @paths(%out: memref<3x16xi32>)
        workgroup(%shared: memref<16xi32, #gpu.address_space<workgroup>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c5 = arith.constant 5 : index
      %c15 = arith.constant 15 : index
      %t = gpu.thread_id x
      %seed = arith.index_cast %t : index to i32
      %searched = func.call @search(%seed) : (i32) -> i32
      memref.store %searched, %out[%c0, %t] : memref<3x16xi32>
      %low = arith.cmpi ult, %t, %c5 : index
      cf.cond_br %low, ^spin(%c0, %searched : index, i32), ^join(%seed : i32)
    ^spin(%n: index, %v: i32):
      %w = arith.addi %v, %v : i32
      %next = arith.addi %n, %c1 : index
      %stays = arith.cmpi ult, %n, %t : index
      cf.cond_br %stays, ^spin(%next, %w : index, i32), ^join(%w : i32)
    ^join(%mine: i32):
      memref.store %mine, %shared[%t] : memref<16xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %mirror = arith.subi %c15, %t : index
      %theirs = memref.load %shared[%mirror] : memref<16xi32, #gpu.address_space<workgroup>>
      memref.store %theirs, %out[%c1, %t] : memref<3x16xi32>

      // The cases agree in their low 32 bits.
      %c32 = arith.constant 32 : i64
      %wide = arith.index_cast %t : index to i64
      %flag = arith.shli %wide, %c32 : i64
      %chosen = scf.execute_region -> i32 {
        cf.switch %flag : i64, [
          default: ^other,
          0: ^give(%theirs : i32),
          12884901888: ^give(%mine : i32)
        ]
      ^other:
        %none = arith.constant -1 : i32
        scf.yield %none : i32
      ^give(%given: i32):
        scf.yield %given : i32
      }
      memref.store %chosen, %out[%c2, %t] : memref<3x16xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %out = memref.alloc() : memref<3x16xi32>
    gpu.launch_func @kernels::@paths blocks in (%c1, %c1, %c1) threads in (%c16, %c1, %c1)
        args(%out : memref<3x16xi32>)
    %shown = memref.cast %out : memref<3x16xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
    return
  }
}
