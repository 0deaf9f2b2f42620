# What the scripts of this folder share.

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(run_cmake)
    run("${CMAKE_COMMAND}" ${ARGN} OUTPUT_QUIET)
endfunction()

# Fails if a file under `prefix` names one of the folders that follow. `searched` is ALL, or TEXT to skip binaries.
function(forbid_paths prefix searched)
    list(TRANSFORM ARGN REPLACE "[][+.*?()^$|]" "\\\\\\0")
    list(JOIN ARGN "|" folders)
    file(GLOB_RECURSE files "${prefix}/*")
    if(NOT files)
        message(FATAL_ERROR "Nothing was installed in ${prefix}")
    elseif(searched STREQUAL "TEXT")
        list(FILTER files INCLUDE REGEX "[.](cmake|pc|h|[ch]pp)$")
    endif()
    foreach(file IN LISTS files)
        file(STRINGS "${file}" lines REGEX "${folders}")
        # Not as the end of a longer path: the source folder may be as plain as /src.
        list(FILTER lines INCLUDE REGEX "(^|[^A-Za-z0-9_./}-]|-[IL])(${folders})")
        if(lines)
            message(FATAL_ERROR "${file} names a folder of the build: ${lines}")
        endif()
    endforeach()
endfunction()
