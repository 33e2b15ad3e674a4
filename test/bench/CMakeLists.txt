# The benchmarks. Each is a program bin/tuff-bench-NAME that the target tuff-bench depends on, and
# bin/tuff-bench runs one or all of them.
add_custom_target(tuff-bench)
configure_file(tuff-bench ${PROJECT_BINARY_DIR}/bin/tuff-bench COPYONLY)

add_library(raw-vulkan SHARED EXCLUDE_FROM_ALL raw_vulkan.c)
target_link_libraries(raw-vulkan PRIVATE tuff-options Vulkan::Vulkan)

# kernels
find_program(TUFF_BENCH_GLSLANG NAMES glslang glslangValidator)
file(GLOB shaders CONFIGURE_DEPENDS glsl/*.comp)
if(NOT TUFF_HAVE_COOPERATIVE_MATRIX)
  list(FILTER shaders EXCLUDE REGEX "hgemm")
endif()
foreach(shader ${shaders})
  cmake_path(GET shader STEM name)
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${shader}
    COMMAND ${TUFF_BENCH_GLSLANG} --quiet --target-env vulkan1.3 ${shader} -o ${name}.spv)
  list(APPEND baselines ${name}.spv)
endforeach()
add_custom_target(tuff-bench-kernels DEPENDS raw-vulkan ${baselines})
configure_file(tuff-bench-kernels.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-kernels @ONLY)
add_dependencies(tuff-bench tuff-bench-kernels)

# models, and python
if(TARGET tuff-python)
  configure_file(tuff-bench-models.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-models @ONLY)
  add_library(python-costs MODULE EXCLUDE_FROM_ALL python_costs.c)
  target_link_libraries(python-costs PRIVATE tuff-options tuff::program-static)
  set_target_properties(python-costs PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  get_target_property(python tuff-python INTERPRETER)
  configure_file(tuff-bench-python.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-python @ONLY)
  add_dependencies(tuff-bench tuff-python python-costs)
endif()

# accuracy
configure_file(tuff-bench-accuracy.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-accuracy @ONLY)

# runtime
if(TARGET tuff::runtime-static)
  tuff_add_program(runtime-costs SOURCES runtime_costs.c LINK raw-vulkan tuff::runtime-static Vulkan::Vulkan)
  tuff_add_program(call-costs SOURCES call_costs.c LINK tuff::program-static tuff::compiler-static)
  set_target_properties(runtime-costs call-costs PROPERTIES
    EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  configure_file(tuff-bench-runtime.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-runtime @ONLY)
  add_dependencies(tuff-bench runtime-costs call-costs)
endif()

# compile
tuff_add_program(compile-in-process SOURCES compile/in_process.c
                 LINK tuff-tool-objects tuff::compiler-static)
set_target_properties(compile-in-process PROPERTIES
  EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
find_library(TUFF_SHADERC shaderc_combined)
if(TUFF_SHADERC)
  # Despite its name, Debian's archive leaves out the libraries that lie beside it.
  cmake_path(GET TUFF_SHADERC PARENT_PATH shaderc_folder)
  set(parts SPIRV MachineIndependent GenericCodeGen OSDependent OGLCompiler SPIRV-Tools-opt SPIRV-Tools)
  list(TRANSFORM parts REPLACE ".+" "${shaderc_folder}/lib\\0.a")
  file(GLOB parts ${parts})
  target_link_libraries(compile-in-process PRIVATE
    -Wl,--start-group ${TUFF_SHADERC} ${parts} -Wl,--end-group stdc++ Threads::Threads)
  target_compile_definitions(compile-in-process PRIVATE TUFF_HAVE_SHADERC)
endif()
configure_file(tuff-bench-compile.in ${PROJECT_BINARY_DIR}/bin/tuff-bench-compile @ONLY)
add_dependencies(tuff-bench compile-in-process)
