# Configures, installs and finds keepsake as on a platform that has no thread library. Nothing is compiled.
cmake_minimum_required(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/support.cmake")

file(REMOVE_RECURSE "${WORK}")
file(WRITE "${WORK}/settings.cmake" "set(CMAKE_PREFIX_PATH \"${PREFIXES}\" CACHE PATH \"\")\n")
set(platform -G "${GENERATOR}" -C "${WORK}/settings.cmake" "-DCMAKE_CXX_COMPILER=${COMPILER}"
             -DCMAKE_DISABLE_FIND_PACKAGE_Threads=ON --no-warn-unused-cli)

foreach(no_os OFF ON)
    run_cmake(-S "${SOURCE}" -B "${WORK}/library" ${platform} -DKEEPSAKE_DEPENDENCIES=system -DKEEPSAKE_WITH_SIMDJSON=OFF
        -DKEEPSAKE_NO_OS=${no_os})
    run_cmake(--install "${WORK}/library" --prefix "${WORK}/installed")
    forbid_paths("${WORK}/installed" ALL "${SOURCE}" "${BUILD}")
    run_cmake(-S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${WORK}/game" ${platform} -DWAY=find_package
        "-Dkeepsake_ROOT=${WORK}/installed")
endforeach()
