# Every program here, run in each way that must give the same output. The tests labelled
# "exhaustive" need to run against only one build.

find_package(Python3 3.10 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND OR NOT TARGET tuff-run)
  tuff_leave_out("the program tests" "Python or the runtime")
  return()
endif()

set(opt $<TARGET_FILE:tuff-opt>)
set(run $<TARGET_FILE:tuff-run>)
set(validated VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
              VK_LAYER_SETTINGS_PATH=${PROJECT_SOURCE_DIR}/test/tools/vk_layer_settings.txt)

# add_check(NAME CHECKER ARGUMENT... [EXHAUSTIVE] [ENVIRONMENT NAME=VALUE...])
function(add_check name checker)
  cmake_parse_arguments(PARSE_ARGV 2 arg EXHAUSTIVE "" ENVIRONMENT)
  list(APPEND test_environment ${arg_ENVIRONMENT})
  tuff_add_test(programs/${name}
    ${Python3_EXECUTABLE} -B test/tools/${checker} ${arg_UNPARSED_ARGUMENTS})
  set_tests_properties(programs/${name} PROPERTIES COST 60) # so that the short tests come last
  if(arg_EXHAUSTIVE)
    set_tests_properties(programs/${name} PROPERTIES LABELS exhaustive)
  endif()
endfunction()

add_check(invalid check-invalid --run "${run} {}" test/invalid)
add_check(device check-programs --run "${run} {}" test/programs ENVIRONMENT ${validated})
add_check(checked check-programs --run "${run} --check {}" test/programs)
add_check(unoptimised check-programs --run "${run} -O0 {}" test/programs EXHAUSTIVE)
add_check(piped check-programs --run "${opt} --vulkan-pipeline {} | ${run} -" test/programs EXHAUSTIVE)
add_check(compiled check-programs --run "${opt} --emit=program {} | ${run} -" test/programs EXHAUSTIVE)
add_check(as-c check-programs test/programs EXHAUSTIVE
  --run "test/tools/run-as-c ${PROJECT_BINARY_DIR} {}" ENVIRONMENT CC=${CMAKE_C_COMPILER})
# These three have the same kernels, so the later two find them in the driver's cache.
set_tests_properties(programs/compiled programs/as-c PROPERTIES DEPENDS programs/piped)

# Lavapipe has a lane for each 32 bits of its vectors.
foreach(lanes 4 8 16)
  math(EXPR bits "32 * ${lanes}")
  add_check(subgroups-of-${lanes} check-programs --run "${run} {}" test/programs EXHAUSTIVE
    --only "gpu.(shuffle|rotate|subgroup_|all_reduce|lane_id|num_subgroups)|GroupNonUniform|xmemref<"
    ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()

# SwiftShader shares no code with Mesa, and lacks what phones lack.
find_file(TUFF_SWIFTSHADER vk_swiftshader_icd.json PATHS /usr/lib/chromium)
if(TUFF_SWIFTSHADER)
  add_check(swiftshader check-programs --without shaderFloat64 --run "${run} {}" test/programs EXHAUSTIVE
    ENVIRONMENT ${validated} VK_ICD_FILENAMES=${TUFF_SWIFTSHADER})
else()
  tuff_leave_out("the runs on a second driver" SwiftShader)
endif()

if(TUFF_MLIR_OPT)
  add_check(round-trip check-round-trip --tuff-opt ${opt} --mlir-opt ${TUFF_MLIR_OPT} test/programs
    EXHAUSTIVE)
else()
  tuff_leave_out("the comparison with upstream's text" mlir-opt-22)
endif()

# Older packages know neither Vulkan 1.4 nor all of the rules.
if(TUFF_SPIRV_VAL AND Vulkan_VERSION VERSION_GREATER_EQUAL 1.4.341)
  # Each version, with no optional feature or with the device's. The runs above
  # meet lavapipe's optimiser, which would take a third of the time here.
  set(versions 1.0 1.1 1.2 1.3 1.4)
  set(feature_sets none none device none device)
  foreach(version features IN ZIP_LISTS versions feature_sets)
    add_check(vulkan${version}-${features} check-targets --vulkan ${version} --features ${features}
      --tuff-opt ${opt} --tuff-run ${run} --spirv-val ${TUFF_SPIRV_VAL} test/programs EXHAUSTIVE
      ENVIRONMENT GALLIVM_PERF=nopt)
  endforeach()
elseif(TUFF_FORBID_SKIPS)
  message(FATAL_ERROR "tuff: the tests of each Vulkan version need current packages")
else()
  message(STATUS "tuff: leaving out the tests of each Vulkan version: they need current packages")
endif()
