find_program(KEEPSAKE_CONDA NAMES micromamba mamba conda NO_CMAKE_FIND_ROOT_PATH
             DOC "The program that installs conda-forge packages into the build folder")

# Makes `prefix` an environment of conda-forge packages, unless it is that already. Further arguments go to `create`.
# With OPTIONAL, a failure leaves no `prefix`, and is no error.
function(keepsake_conda_create prefix)
    cmake_parse_arguments(PARSE_ARGV 1 arg OPTIONAL "" "")
    list(REMOVE_ITEM ARGN OPTIONAL)
    set(stamp "${prefix}/keepsake-packages.txt")
    set(present "")
    if(EXISTS "${stamp}")
        file(READ "${stamp}" present)
    endif()
    if(present STREQUAL "${ARGN}")
        return()
    endif()
    if(NOT KEEPSAKE_CONDA)
        message(FATAL_ERROR "keepsake: conda-forge packages need micromamba, mamba or conda on the PATH")
    endif()
    list(JOIN ARGN " " packages)
    message(STATUS "keepsake: installing from conda-forge: ${packages}")
    file(REMOVE_RECURSE "${prefix}")
    execute_process(
        COMMAND "${KEEPSAKE_CONDA}" create --yes --quiet --prefix "${prefix}" --override-channels -c conda-forge ${ARGN}
        RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
    if(NOT status EQUAL 0 AND arg_OPTIONAL)
        file(REMOVE_RECURSE "${prefix}")
        return()
    elseif(NOT status EQUAL 0)
        message(FATAL_ERROR "keepsake: ${KEEPSAKE_CONDA} failed (${status}). To download upstream releases instead, "
                            "configure with -DKEEPSAKE_DEPENDENCIES=fetch.\n${log}")
    endif()
    file(WRITE "${stamp}" "${ARGN}")
endfunction()
