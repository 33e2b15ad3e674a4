# One executable for each NAME_test.c. The other sources here are helpers that any of them may use.

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(check QUIET IMPORTED_TARGET check)
endif()
if(NOT check_FOUND OR NOT TARGET tuff::validate)
  tuff_leave_out("the unit tests" "check or SPIRV-Tools")
  return()
endif()

tuff_glob(tests *_test.c)
tuff_glob(helpers *.c)
list(REMOVE_ITEM helpers ${tests} "")

add_library(tuff-test-helpers STATIC ${helpers})
target_link_libraries(tuff-test-helpers PUBLIC
  tuff-options tuff::compiler-static tuff::validate-static PkgConfig::check Threads::Threads)
if(TARGET tuff::runtime-static)
  target_link_libraries(tuff-test-helpers PUBLIC tuff::program-static Vulkan::Vulkan)
endif()
target_compile_definitions(tuff-test-helpers PUBLIC
  TUFF_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TUFF_BINARY_DIR="${PROJECT_BINARY_DIR}")
if(TUFF_SANITIZE)
  target_compile_definitions(tuff-test-helpers PUBLIC TUFF_SANITIZED)
endif()
# check's macros use a GNU extension.
target_compile_options(tuff-test-helpers PUBLIC
  $<$<C_COMPILER_ID:Clang>:-Wno-gnu-zero-variadic-macro-arguments>)

add_custom_target(tuff-thread-tests) # all that a ThreadSanitizer build needs
foreach(source ${tests})
  cmake_path(GET source STEM name)
  tuff_add_program(${name} SOURCES ${source} LINK tuff-test-helpers)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  tuff_add_test(unit/${name} ${name})
  if(name MATCHES "thread")
    add_dependencies(tuff-thread-tests ${name})
    set_tests_properties(unit/${name} PROPERTIES LABELS threads)
  endif()
endforeach()
