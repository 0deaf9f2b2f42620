include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/keepsake")
set(keepsake_exported ${keepsake_core} ${keepsake_opt_ins})
list(JOIN keepsake_exported " " keepsake_exported_words)

# What the build had to bring goes along, out of other packages' way, so that the build folder can be deleted.
# What was installed already is looked for again, also where this build was told to look.
set(keepsake_prefix_hints ${CMAKE_PREFIX_PATH})
foreach(name IN LISTS keepsake_exported)
    if(name IN_LIST keepsake_from_conda OR name IN_LIST keepsake_from_fetch)
        install(DIRECTORY "${keepsake_stage}/${name}" DESTINATION "${keepsake_bundle_dir}" USE_SOURCE_PERMISSIONS)
    endif()
endforeach()

list(TRANSFORM keepsake_opt_ins PREPEND keepsake_ OUTPUT_VARIABLE opt_in_targets)
install(TARGETS keepsake ${opt_in_targets} EXPORT keepsake-targets)
install(EXPORT keepsake-targets NAMESPACE keepsake:: DESTINATION "${package_dir}")
install(DIRECTORY include/keepsake TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

configure_package_config_file(cmake/keepsake-config.cmake.in package/keepsake-config.cmake
    INSTALL_DESTINATION "${package_dir}" PATH_VARS keepsake_bundle_dir
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/keepsake-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/keepsake-config.cmake"
              "${PROJECT_BINARY_DIR}/package/keepsake-config-version.cmake"
              cmake/dependencies/find.cmake cmake/dependencies/table.cmake cmake/compiled.cmake src/keepsake.cpp
        DESTINATION "${package_dir}")
