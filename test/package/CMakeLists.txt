# tuff as its users get it: installed, from a .deb, and through FetchContent.

if(NOT TARGET tuff-runtime OR NOT TUFF_INSTALL OR NOT TUFF_LIT OR NOT TUFF_FILECHECK)
  tuff_leave_out("the package tests" "the runtime or lit")
  return()
endif()

# Here the examples get our warnings and sanitizers.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
add_subdirectory(${PROJECT_SOURCE_DIR}/examples ${PROJECT_BINARY_DIR}/examples)
foreach(example squares evaluate toy-opt row-sums classify generate)
  target_link_libraries(${example} PRIVATE tuff-options)
endforeach()

list(JOIN CMAKE_PREFIX_PATH ":" prefixes)
list(APPEND test_environment CC=${CMAKE_C_COMPILER} CMAKE_PREFIX_PATH=${prefixes}
     LIT=${TUFF_LIT} FILECHECK=${TUFF_FILECHECK})
set(checks examples links)
if(NOT TUFF_SANITIZE)
  list(APPEND checks installed deb fetched llama)
  if(CMAKE_BUILD_TYPE STREQUAL Release)
    list(APPEND checks libraries)
  endif()
endif()
foreach(check ${checks})
  tuff_add_test(package/${check} ${CMAKE_CURRENT_SOURCE_DIR}/check ${check} ${PROJECT_BINARY_DIR})
endforeach()
if(fetched IN_LIST checks)
  set_tests_properties(package/fetched package/llama PROPERTIES LABELS exhaustive)
  set_tests_properties(package/installed package/deb PROPERTIES RESOURCE_LOCK install)
endif()
