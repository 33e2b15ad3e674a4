# Defines tuff::spirv-tools where SPIRV-Tools is installed. Its own CMake package is not used: it
# differs between distributions, and some need C++ to be enabled.

find_path(TUFF_SPIRV_TOOLS_INCLUDE_DIR spirv-tools/libspirv.h)
find_library(TUFF_SPIRV_TOOLS_LIBRARY NAMES SPIRV-Tools-shared SPIRV-Tools NAMES_PER_DIR)

if(TUFF_SPIRV_TOOLS_INCLUDE_DIR AND TUFF_SPIRV_TOOLS_LIBRARY AND NOT TARGET tuff::spirv-tools)
  add_library(tuff::spirv-tools UNKNOWN IMPORTED GLOBAL)
  set_target_properties(tuff::spirv-tools PROPERTIES
    IMPORTED_LOCATION ${TUFF_SPIRV_TOOLS_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${TUFF_SPIRV_TOOLS_INCLUDE_DIR})
  if(TUFF_SPIRV_TOOLS_LIBRARY MATCHES "\\.a$")
    set_target_properties(tuff::spirv-tools PROPERTIES INTERFACE_LINK_LIBRARIES "stdc++;m")
  endif()
endif()
