include(CMakePackageConfigHelpers)

set(KEEPSAKE_INSTALL_CMAKEDIR "" CACHE STRING "Where the CMake package is installed; empty for <libdir>/cmake/keepsake")
set(package_dir "${KEEPSAKE_INSTALL_CMAKEDIR}")
if(NOT package_dir)
    set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/keepsake")
endif()
set(keepsake_exported ${keepsake_core} ${keepsake_opt_ins})
list(JOIN keepsake_exported " " keepsake_exported_words)

# What the build had to bring goes along, out of other packages' way, so that the build folder can be deleted.
# What was installed already is looked for again by the game's build.
set(keepsake_bundled "")
set(architecture ARCH_INDEPENDENT)
foreach(name IN LISTS keepsake_from_conda keepsake_from_fetch)
    set(prefix "${keepsake_stage}/${name}")
    if(name IN_LIST keepsake_exported)
        list(APPEND keepsake_bundled ${name})
        install(DIRECTORY "${prefix}" DESTINATION "${keepsake_bundle_dir}" USE_SOURCE_PERMISSIONS)
        if(keepsake_${name}_LIBRARY)
            set(architecture "")
        endif()
    elseif(name STREQUAL "cli11")
        # It is compiled into savetool.
        install(DIRECTORY "${prefix}/licenses" DESTINATION "${keepsake_bundle_dir}/${name}" OPTIONAL)
    else()
        continue()
    endif()
    if(NOT EXISTS "${prefix}/licenses")
        message(WARNING "keepsake: the copy of ${name} has no licence file. Put one in ${prefix}/licenses before you install.")
    endif()
endforeach()

list(TRANSFORM keepsake_opt_ins PREPEND keepsake_ OUTPUT_VARIABLE opt_in_targets)
install(TARGETS keepsake ${opt_in_targets} EXPORT keepsake-targets)
install(EXPORT keepsake-targets NAMESPACE keepsake:: DESTINATION "${package_dir}")
install(DIRECTORY include/keepsake TYPE INCLUDE FILES_MATCHING PATTERN "*.hpp")
install(FILES LICENSE TYPE DOC)

configure_package_config_file(cmake/keepsake-config.cmake.in package/keepsake-config.cmake
    INSTALL_DESTINATION "${package_dir}" PATH_VARS keepsake_bundle_dir
    NO_SET_AND_CHECK_MACRO NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# Semantic versioning: before 1.0, a new minor version may break a game's code.
set(compatibility SameMajorVersion)
if(PROJECT_VERSION_MAJOR EQUAL 0)
    set(compatibility SameMinorVersion)
endif()
write_basic_package_version_file(package/keepsake-config-version.cmake COMPATIBILITY ${compatibility} ${architecture})
install(FILES "${PROJECT_BINARY_DIR}/package/keepsake-config.cmake"
              "${PROJECT_BINARY_DIR}/package/keepsake-config-version.cmake"
              cmake/dependencies/find.cmake cmake/dependencies/table.cmake cmake/compiled.cmake src/keepsake.cpp
        DESTINATION "${package_dir}")

include("${CMAKE_CURRENT_LIST_DIR}/pkg_config.cmake")
