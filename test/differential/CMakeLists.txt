# Random kernels. Every build runs a few seeds, and one runs the rest.
find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT TARGET tuff-run)
  return()
endif()

set(compare ${Python3_EXECUTABLE} -B test/differential/compare.py --run $<TARGET_FILE:tuff-run>)
tuff_add_test(differential/first-seeds ${compare} --count 42)
tuff_add_test(differential/more-seeds ${compare} --first 42 --count 280)
tuff_add_test(differential/planted ${compare} --count 14 --plant arith.shrsi arith.shrui)
set_tests_properties(differential/more-seeds differential/planted PROPERTIES LABELS exhaustive)

if(TUFF_MLIR_OPT AND TUFF_MLIR_RUNNER)
  tuff_add_test(differential/upstream ${compare} --count 28 --oracle test/tools/cpu-oracle)
  set_tests_properties(differential/upstream PROPERTIES LABELS exhaustive)
endif()
