# Writes BUILD/lit, which runs the lit tests that it is given, and registers one test a folder.

set(llvm_hints /usr/lib/llvm-22/bin)
file(GLOB other_llvms /usr/lib/llvm-*/bin /usr/lib/llvm-*/build/utils/lit)
list(SORT other_llvms COMPARE NATURAL ORDER DESCENDING)
find_program(TUFF_LIT NAMES lit lit.py llvm-lit NAMES_PER_DIR HINTS ${llvm_hints} PATHS ${other_llvms})
find_program(TUFF_FILECHECK FileCheck HINTS ${llvm_hints} PATHS ${other_llvms}
             PATH_SUFFIXES libexec/llvm)
if(NOT TUFF_LIT OR NOT TUFF_FILECHECK)
  tuff_leave_out("the lit tests" "lit or FileCheck")
  return()
endif()

add_library(test-plugin MODULE driver/Inputs/plugin.c)
target_link_libraries(test-plugin PRIVATE tuff-options)
add_library(test-functions MODULE run/Inputs/functions.c)
target_link_libraries(test-functions PRIVATE tuff-options)

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(lit.in ${PROJECT_BINARY_DIR}/lit @ONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry ${entries})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry} AND NOT entry MATCHES "^(Inputs|__pycache__)$")
    tuff_add_test(lit/${entry} ${PROJECT_BINARY_DIR}/lit test/lit/${entry})
    if(TUFF_FORBID_SKIPS)
      set_tests_properties(lit/${entry} PROPERTIES FAIL_REGULAR_EXPRESSION "Unsupported Tests")
    endif()
  endif()
endforeach()
