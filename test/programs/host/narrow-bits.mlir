// printF16 and printBF16, declared as upstream defines them: with the float's bits.
func.func private @printF16(i16)
func.func private @printBF16(i16)
func.func private @printNewline()

func.func @main() {
  %bits = arith.constant 0x4140 : i16
  call @printF16(%bits) : (i16) -> ()
  call @printNewline() : () -> ()
  call @printBF16(%bits) : (i16) -> ()
  call @printNewline() : () -> ()
  return
}
