# The fuzz targets, each a program fuzz-NAME. With fuzzer-no-link in TUFF_SANITIZE they are libFuzzer
# programs. Otherwise they are tests, which replay the seeds and findings and a few mutations of each.

if(NOT TARGET tuff::validate-static OR NOT TARGET tuff::runtime-static)
  tuff_leave_out("the fuzz targets" "SPIRV-Tools or the Vulkan loader")
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(tuff-fuzz)
# Only a build for libFuzzer links this, but every build holds it to our warnings.
tuff_add_objects(fuzz-mutator libfuzzer_mutator.c)

# tuff_add_fuzzer(NAME MUTATOR RUNS N INPUTS FOLDER... [SOURCES FILE...] [SAME_AS NAME])
function(tuff_add_fuzzer name mutator)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "RUNS;SAME_AS" "INPUTS;SOURCES")
  if(NOT arg_SAME_AS)
    set(arg_SAME_AS ${name})
  endif()
  set(program fuzz-${name})
  tuff_add_program(${program} SOURCES ${arg_SAME_AS}_fuzz.c fuzz.c mutate_${mutator}.c ${arg_SOURCES}
    LINK tuff::compiler-static tuff::validate-static tuff::program-static Vulkan::Vulkan)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(tuff-fuzz ${program})
  if(TUFF_SANITIZE MATCHES fuzzer)
    target_link_options(${program} PRIVATE -fsanitize=fuzzer)
    if(mutator STREQUAL mlir)
      target_sources(${program} PRIVATE libfuzzer_mutator.c)
    endif()
  else()
    target_sources(${program} PRIVATE replay.c)
    target_link_libraries(${program} PRIVATE tuff-tool-objects)
    tuff_add_test(fuzz/${name} ${program} -runs=${arg_RUNS} ${arg_INPUTS})
  endif()
endfunction()

tuff_add_fuzzer(mlir mlir RUNS 10
  INPUTS ${here}/seeds/mlir test/lit/syntax/Inputs/ops test/programs/ops test/invalid)
tuff_add_fuzzer(bytecode bytes RUNS 1000 INPUTS ${here}/seeds/bytecode SAME_AS mlir)
tuff_add_fuzzer(target bytes RUNS 1000 INPUTS ${here}/seeds/target)
tuff_add_fuzzer(npy bytes RUNS 1000 INPUTS ${here}/seeds/npy)
tuff_add_fuzzer(weights bytes RUNS 1000 INPUTS ${here}/seeds/weights)
tuff_add_fuzzer(program bytes RUNS 1000 INPUTS ${here}/seeds/program)
tuff_add_fuzzer(cache bytes RUNS 50 INPUTS ${here}/seeds/cache ${here}/seeds/target)
target_compile_definitions(fuzz-cache PRIVATE FUZZ_FOLDER="${CMAKE_CURRENT_BINARY_DIR}/cache")

set(modules ${CMAKE_CURRENT_BINARY_DIR}/spirv-seeds)
tuff_add_fuzzer(spirv bytes RUNS 1000 INPUTS ${modules})
tuff_add_test(fuzz/spirv-seeds tuff-opt test/programs/apps/gemm_tiled.mlir --emit=spirv
              --output-dir=${modules})
set_tests_properties(fuzz/spirv-seeds PROPERTIES FIXTURES_SETUP spirv-seeds)
if(TEST fuzz/spirv)
  set_tests_properties(fuzz/spirv PROPERTIES FIXTURES_REQUIRED spirv-seeds)
endif()
