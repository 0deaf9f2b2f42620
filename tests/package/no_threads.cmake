# Configures, installs and finds keepsake as on a platform that has no thread library. Nothing is compiled.
cmake_minimum_required(VERSION 3.25)

function(run)
    execute_process(COMMAND "${CMAKE_COMMAND}" ${ARGN} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE "${WORK}")
file(WRITE "${WORK}/settings.cmake" "set(CMAKE_PREFIX_PATH \"${PREFIXES}\" CACHE PATH \"\")\n")
set(platform -G "${GENERATOR}" -C "${WORK}/settings.cmake" "-DCMAKE_CXX_COMPILER=${COMPILER}"
             -DCMAKE_DISABLE_FIND_PACKAGE_Threads=ON --no-warn-unused-cli)

foreach(no_os OFF ON)
    run(-S "${SOURCE}" -B "${WORK}/library" ${platform} -DKEEPSAKE_DEPENDENCIES=system -DKEEPSAKE_WITH_SIMDJSON=OFF
        -DKEEPSAKE_NO_OS=${no_os})
    run(--install "${WORK}/library" --prefix "${WORK}/installed")
    run(-S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B "${WORK}/game" ${platform} -DWAY=find_package
        "-Dkeepsake_ROOT=${WORK}/installed")
endforeach()
