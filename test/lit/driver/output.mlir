// It needs the limits and signals of POSIX.
// UNSUPPORTED: windows

// Kernels' names never choose where a file goes, and never collide.
// RUN: rm -rf %t && tuff-opt %s --emit=spirv --output-dir=%t/new/folder --validate
// RUN: env LC_ALL=C ls %t/new/folder | FileCheck %s --check-prefix=FILES --match-full-lines
// FILES: MAIN_3.spv
// FILES-NEXT: ___escape.spv
// FILES-NEXT: main.spv
// FILES-NEXT: main_2.spv

// RUN: tuff-opt %s --emit=spirv --kernel=b::main -o %t/one.spv
// RUN: cmp %t/one.spv %t/new/folder/main_2.spv
// RUN: tuff-opt %s --emit=spirv --all-kernels > %t/all.spv
// RUN: cd %t/new/folder && cat main.spv ___escape.spv main_2.spv MAIN_3.spv | cmp - %t/all.spv

// RUN: tuff-opt %s --emit=spirv-asm --kernel=MAIN | FileCheck %s --check-prefix=ASM
// ASM: OpEntryPoint GLCompute %{{.*}} "MAIN"

// RUN: tuff-opt %s --emit=c --c-prefix=my_ | FileCheck %s --check-prefix=HEADER
// HEADER: static const uint32_t my_main_spirv[] = {
// HEADER-NEXT: 0x07230203,
// HEADER: tuff_status my_main_launch(
// HEADER: tuff_status my____escape_launch(

// Emitting includes the pipeline, but cannot start from the pipeline's output.
// RUN: tuff-opt %root/examples/saxpy.mlir --vulkan-pipeline --emit=spirv-asm | grep OpEntryPoint
// RUN: tuff-opt %root/examples/saxpy.mlir --vulkan-pipeline --validate \
// RUN:   | not tuff-opt --emit=spirv --all-kernels 2>&1 | FileCheck %s --check-prefix=GONE
// GONE: error: this launch has taken its kernel out of the module

// A failure harms no file, and leaves none.
// RUN: echo precious > %t/kept
// RUN: not tuff-opt %s --emit=spirv -o %t/kept 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: not tuff-opt %s --emit=spirv --kernel=main -o %t/kept 2>&1 | FileCheck %s --check-prefix=TWINS
// RUN: not tuff-opt %s --emit=spirv --kernel=mian -o %t/fresh 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: (ulimit -f 0; not tuff-opt %s -o %t/kept 2>&1) | FileCheck %s --check-prefix=WRITE
// RUN: grep -x precious %t/kept && ls %t | count 4
// SEVERAL: error: there are several kernels (a::main, {{.*}}--kernel=NAME
// TWINS: error: several kernels are named 'main'; choose one of a::main, b::main
// NONE: error: there is no kernel named 'mian'

// Nor does one that comes after other files have been written.
// RUN: mkdir -p %t/some/main_2.spv && echo precious > %t/some/main.spv
// RUN: not tuff-opt %s --output-dir=%t/some 2>&1 | FileCheck %s --check-prefix=WRITE
// RUN: grep -x precious %t/some/main.spv && ls %t/some | count 2

// The longest name that a file can have.
// RUN: tuff-opt %s -o %t/some/$(printf 'x%%.0s' $(seq 255)) && ls %t/some | count 3

// RUN: sed 's/@main/@stream/' %s | tuff-opt --emit=c --c-prefix=tuff_ | grep "my_tuff_stream_create("
// RUN: not tuff-opt --help 2>&1 > /dev/full | count 1
// RUN: not tuff-opt %s 2>&1 > /dev/full | FileCheck %s --check-prefix=WRITE
// RUN: not tuff-opt %s -o %t/no/such/folder 2>&1 | FileCheck %s --check-prefix=WRITE
// WRITE: tuff-opt: error: cannot write

// The reader has gone before anything is written.
// RUN: mkfifo %t/pipe && (exec 3<> %t/pipe 4> %t/pipe 3<&-; not tuff-opt %s 2>&1 >&4) \
// RUN:   | FileCheck %s --check-prefix=WRITE

gpu.module @a {
  gpu.func @main() kernel attributes {known_block_size = array<i32: 1, 1, 1>} { gpu.return }
  gpu.func @"../escape"() kernel attributes {known_block_size = array<i32: 2, 1, 1>} { gpu.return }
}
gpu.module @b {
  gpu.func @main() kernel attributes {known_block_size = array<i32: 3, 1, 1>} { gpu.return }
  gpu.func @MAIN() kernel attributes {known_block_size = array<i32: 4, 1, 1>} { gpu.return }
}
