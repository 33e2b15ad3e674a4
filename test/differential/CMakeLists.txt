# Random kernels and tensor programs. Every build runs a few seeds, and one runs the rest.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT TARGET tuff-run)
  tuff_leave_out("the random programs" "Python or the runtime")
  return()
endif()

set(compare ${Python3_EXECUTABLE} -B test/differential/compare.py --run $<TARGET_FILE:tuff-run>)
tuff_add_test(differential/first-seeds ${compare} --count 42)
tuff_add_test(differential/more-seeds ${compare} --first 42 --count 140)
tuff_add_test(differential/planted ${compare} --count 14 --plant arith.shrsi arith.shrui)
set(tensors ${Python3_EXECUTABLE} -B test/differential/compare_tensors.py --run $<TARGET_FILE:tuff-run>)
tuff_add_test(differential/first-tensors ${tensors} --count 20)
tuff_add_test(differential/more-tensors ${tensors} --first 20 --count 60)
tuff_add_test(differential/simulated-tensors ${tensors} --first 80 --count 160 --check)
tuff_add_test(differential/planted-tensors ${tensors} --count 10 --plant arith.addf arith.subf)
tuff_add_test(differential/memory ${Python3_EXECUTABLE} -B test/differential/compare_memory.py
  --tools $<TARGET_FILE_DIR:tuff-run> --count 60)
tuff_add_test(differential/tiles ${Python3_EXECUTABLE} -B test/differential/compare_tiles.py
  --tools $<TARGET_FILE_DIR:tuff-run> --count 40)
set_tests_properties(differential/tiles differential/more-seeds differential/planted
  differential/more-tensors differential/simulated-tensors differential/planted-tensors
  PROPERTIES LABELS exhaustive)

if(TUFF_MLIR_OPT)
  set(minifloats ${Python3_EXECUTABLE} -B test/differential/compare_minifloats.py ${TUFF_MLIR_OPT}
                 $<TARGET_FILE:tuff-run>)
  tuff_add_test(differential/minifloats ${minifloats})
  tuff_add_test(differential/simulated-minifloats ${minifloats} --check)
endif()

if(TUFF_MLIR_OPT AND TUFF_MLIR_RUNNER)
  tuff_add_test(differential/upstream ${compare} --count 28 --oracle test/tools/cpu-oracle)
  tuff_add_test(differential/upstream-tensors ${tensors} --first 10 --count 40 --oracle test/tools/cpu-oracle)
  set_tests_properties(differential/upstream differential/upstream-tensors PROPERTIES LABELS exhaustive)
else()
  tuff_leave_out("the comparisons with upstream's results" "mlir-opt-22 or mlir-runner-22")
endif()
