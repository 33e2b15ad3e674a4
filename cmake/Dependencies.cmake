# Finds the packages. The compiler needs only headers; each other part is left out, with a message,
# when its package is missing.

function(tuff_leave_out part package)
  if(TUFF_REQUIRE_ALL)
    message(FATAL_ERROR "tuff: ${package} was not found, and is needed for ${part}")
  endif()
  message(STATUS "tuff: leaving out ${part}: ${package} was not found")
endfunction()

find_path(TUFF_SPIRV_HEADERS_DIR spirv/unified1/spirv.h)
find_path(TUFF_XXHASH_DIR xxhash.h)
if(NOT TUFF_SPIRV_HEADERS_DIR OR NOT TUFF_XXHASH_DIR)
  message(FATAL_ERROR "tuff needs the headers of SPIRV-Headers and xxHash. Run ./dev build, or "
                      "install them (on Debian: spirv-headers libxxhash-dev).")
endif()
target_include_directories(tuff-options SYSTEM INTERFACE ${TUFF_SPIRV_HEADERS_DIR} ${TUFF_XXHASH_DIR})

file(STRINGS ${TUFF_SPIRV_HEADERS_DIR}/spirv/unified1/spirv.h cooperative_matrix
     REGEX "SpvOpTypeCooperativeMatrixKHR =")
if(cooperative_matrix)
  set(TUFF_HAVE_COOPERATIVE_MATRIX ON)
  target_compile_definitions(tuff-options INTERFACE TUFF_HAVE_COOPERATIVE_MATRIX)
else()
  message(STATUS "tuff: leaving out cooperative matrices: these SPIRV-Headers predate them")
endif()

include(cmake/SpirvTools.cmake)
if(TARGET tuff::spirv-tools)
  set(TUFF_HAVE_SPIRV_TOOLS ON)
else()
  tuff_leave_out("validation and disassembly" SPIRV-Tools)
endif()

find_package(Vulkan QUIET)
find_package(Threads REQUIRED)
if(NOT Vulkan_FOUND)
  tuff_leave_out("the runtime and tuff-run" "the Vulkan loader")
endif()
