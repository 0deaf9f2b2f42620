# An overlay port of the copy of keepsake that it lies in: vcpkg install keepsake --overlay-ports=<keepsake>/ports
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

# Nothing is compiled here. The game's own build compiles keepsake::compiled.
set(VCPKG_BUILD_TYPE release)

vcpkg_check_features(OUT_FEATURE_OPTIONS features
    FEATURES sodium KEEPSAKE_WITH_SODIUM sqlite KEEPSAKE_WITH_SQLITE zstd KEEPSAKE_WITH_ZSTD)
vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}"
    OPTIONS ${features} -DKEEPSAKE_DEPENDENCIES=system -DKEEPSAKE_INSTALL_CMAKEDIR=share/keepsake)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup()
vcpkg_fixup_pkgconfig()

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
