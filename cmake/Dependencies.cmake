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

# Defines TUFF_HAVE_<part>, here and in C, if the SPIR-V headers have the capability.
macro(tuff_find_capability part capability description)
  file(STRINGS ${TUFF_SPIRV_HEADERS_DIR}/spirv/unified1/spirv.h found_capability
       REGEX "SpvCapability${capability} =")
  if(found_capability)
    set(TUFF_HAVE_${part} ON)
    target_compile_definitions(tuff-options INTERFACE TUFF_HAVE_${part})
  else()
    message(STATUS "tuff: leaving out ${description}: these SPIRV-Headers predate them")
  endif()
endmacro()
tuff_find_capability(COOPERATIVE_MATRIX CooperativeMatrixKHR "cooperative matrices")
tuff_find_capability(BFLOAT16 BFloat16TypeKHR "matrices of bf16")
tuff_find_capability(FLOAT_CONTROLS2 FloatControls2 "float controls 2 and maximal reconvergence")
tuff_find_capability(FMA FMAKHR "exact fused multiply-adds")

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
