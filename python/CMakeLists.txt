# The Python package's extension. pip puts it in a wheel; any other build has the whole package in
# its python/ folder.

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  tuff_leave_out("the Python package" "Python 3.11 with its headers")
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/tuff)
add_library(tuff-python MODULE tuff/_core.c)
target_link_libraries(tuff-python PRIVATE
  tuff-options Python::Module tuff::compiler-static tuff::program-static)
target_link_options(tuff-python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(tuff-python PROPERTIES OUTPUT_NAME _core PREFIX "" SUFFIX .abi3.so
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON
  INTERPRETER ${Python_EXECUTABLE})

if(SKBUILD)
  install(TARGETS tuff-python DESTINATION tuff)
else()
  file(MAKE_DIRECTORY ${package}/aten)
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tuff tuff/*.py)
  foreach(module ${modules})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tuff/${module} ${package}/${module} SYMBOLIC)
  endforeach()
endif()
