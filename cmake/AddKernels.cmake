# tuff_add_kernels(TARGET FILE.mlir... [DEVICE_TARGET TEXT] [PREFIX TEXT] [OPTIONS FLAG...])
#
# Compiles each FILE.mlir, as TARGET is built, to a header FILE.h that TARGET can include, and links
# TARGET with tuff::runtime. DEVICE_TARGET is tuff-opt's --target, and PREFIX its --c-prefix. When
# cross-compiling, set TUFF_OPT to a tuff-opt that runs on the build machine.
function(tuff_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DEVICE_TARGET;PREFIX" OPTIONS)
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "tuff_add_kernels: no .mlir file was given for ${target}")
  endif()
  if(NOT TUFF_OPT)
    set(TUFF_OPT tuff::tuff-opt)
  endif()
  set(inputs ${TUFF_OPT})
  if(arg_DEVICE_TARGET)
    list(APPEND arg_OPTIONS --target=${arg_DEVICE_TARGET})
  endif()
  if(arg_DEVICE_TARGET MATCHES "^@([^,]+)")
    cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 OUTPUT_VARIABLE target_file)
    list(APPEND inputs ${target_file})
  endif()
  if(arg_PREFIX)
    list(APPEND arg_OPTIONS --c-prefix=${arg_PREFIX})
  endif()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}-kernels)
  file(MAKE_DIRECTORY ${folder})
  foreach(source ${arg_UNPARSED_ARGUMENTS})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY name)
    add_custom_command(OUTPUT ${folder}/${name}.h
      COMMAND ${TUFF_OPT} ${source} --emit=c ${arg_OPTIONS} -o ${folder}/${name}.h
      DEPENDS ${source} ${inputs}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      COMMENT "Compiling the kernels of ${name}"
      VERBATIM)
    target_sources(${target} PRIVATE ${folder}/${name}.h)
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
  # Through the property, which suits either signature of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES tuff::runtime)
endfunction()
