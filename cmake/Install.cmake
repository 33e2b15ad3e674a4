# What `cmake --install` and CPack deliver. An installation can be moved.

include(CMakePackageConfigHelpers)

# Libraries from outside the system's folders, such as those in .deps, stay where they are.
set(outside_folders "")
set(outside_prefixes "")
foreach(library ${Vulkan_LIBRARY} ${TUFF_SPIRV_TOOLS_LIBRARY})
  cmake_path(GET library PARENT_PATH folder)
  if(library AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    cmake_path(GET folder PARENT_PATH prefix)
    list(APPEND outside_folders ${folder})
    list(APPEND outside_prefixes ${prefix})
  endif()
endforeach()
set_property(TARGET ${libraries} ${programs} APPEND PROPERTY INSTALL_RPATH ${outside_folders})

install(TARGETS ${libraries} ${programs} EXPORT tuffTargets)
install(DIRECTORY include/tuff TYPE INCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

# Made in a folder of its own, or find_package would take the build for an installation.
set(made ${PROJECT_BINARY_DIR}/package)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tuff)
configure_package_config_file(cmake/tuffConfig.cmake.in ${made}/tuffConfig.cmake
  INSTALL_DESTINATION ${package_folder} NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file(${made}/tuffConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tuffTargets NAMESPACE tuff:: DESTINATION ${package_folder})
install(FILES ${made}/tuffConfig.cmake ${made}/tuffConfigVersion.cmake
              cmake/AddKernels.cmake cmake/SpirvTools.cmake DESTINATION ${package_folder})

function(tuff_install_pkg_config name description private_libraries)
  file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/tuff.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

tuff_install_pkg_config(tuff "Compiles MLIR's GPU kernels to SPIR-V for Vulkan" -lm)
if(TARGET tuff-runtime)
  tuff_install_pkg_config(tuff-runtime "Runs SPIR-V kernels on Vulkan" "-lvulkan -pthread -lm")
  set(requires tuff-runtime)
  tuff_install_pkg_config(tuff-program "Runs compiled tuff programs" "-pthread -lm")
  unset(requires)
endif()
if(TARGET tuff-validate)
  tuff_install_pkg_config(tuff-validate "Validates SPIR-V for a target" "-lSPIRV-Tools -lstdc++ -lm")
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The tuff project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
if(outside_folders)
  # Such a package works only beside those folders, and dpkg cannot account for them.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS libc6)
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
include(CPack)
