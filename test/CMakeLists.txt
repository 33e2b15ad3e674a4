# Every test runs under CTest: see docs/testing.md.

# Tests use the lavapipe and the layers that lie beside the Vulkan headers, so that each set of
# packages is tested as a whole.
set(test_environment "")
if(TUFF_SANITIZE)
  # A finding aborts, so that no test can take it for the failure that it expects. Reading
  # symbols to excuse lavapipe's leak would take most of each run, so a stack has only offsets.
  list(APPEND test_environment ASAN_OPTIONS=abort_on_error=1:symbolize=0
       UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1
       TSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tools/tsan.supp
       LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/tools/lsan.supp:print_suppressions=0)
endif()
if(Vulkan_FOUND)
  cmake_path(GET Vulkan_INCLUDE_DIR PARENT_PATH vulkan_prefix)
  file(GLOB lavapipe ${vulkan_prefix}/share/vulkan/icd.d/lvp_icd*.json)
  list(JOIN lavapipe ":" lavapipe)
  set(TUFF_TEST_DRIVER "${lavapipe}" CACHE STRING "The tests' Vulkan driver; empty for any")
  if(TUFF_TEST_DRIVER)
    list(APPEND test_environment VK_ICD_FILENAMES=${TUFF_TEST_DRIVER})
  endif()
  list(APPEND test_environment VK_LAYER_PATH=${vulkan_prefix}/share/vulkan/explicit_layer.d)
  if(TUFF_SANITIZE)
    # A sanitizer's dlopen does not search beside the loader, and would find another layer.
    cmake_path(GET Vulkan_LIBRARY PARENT_PATH vulkan_libraries)
    list(APPEND test_environment LD_LIBRARY_PATH=${vulkan_libraries})
    # What a driver keeps in its globals would look leaked once it was unloaded.
    list(APPEND test_environment VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING=1)
  endif()
  cmake_path(APPEND vulkan_prefix share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json
             OUTPUT_VARIABLE validation_layer)
  if(NOT EXISTS ${validation_layer} OR NOT lavapipe)
    tuff_leave_out("validated runs" "lavapipe or Vulkan's validation layer")
  endif()
endif()

find_program(TUFF_SPIRV_VAL spirv-val)
find_program(TUFF_SPIRV_DIS spirv-dis)
find_program(TUFF_GLSLANG NAMES glslang glslangValidator NAMES_PER_DIR)
find_program(TUFF_MLIR_OPT mlir-opt-22)
find_program(TUFF_MLIR_RUNNER mlir-runner-22)
find_program(TUFF_MLIR_OPT_19 mlir-opt-19)
find_program(TUFF_MLIR_RUNNER_19 mlir-cpu-runner-19)

# tuff_add_test(NAME COMMAND...): a test that runs in the repository's root.
function(tuff_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${test_environment}" TIMEOUT 900)
endfunction()

# cpu-oracle compiles its shim itself; this holds it to our warnings. Only JIT code calls it.
tuff_add_objects(cpu-oracle-shim tools/cpu-oracle-shim.c)
set_source_files_properties(tools/cpu-oracle-shim.c PROPERTIES COMPILE_OPTIONS -Wno-missing-prototypes)

add_subdirectory(unit)
add_subdirectory(lit)
add_subdirectory(programs)
add_subdirectory(differential)
add_subdirectory(package)
add_subdirectory(python)
foreach(folder bench fuzz)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
