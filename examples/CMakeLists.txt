# Each folder here is a program and a test, both of its name. A folder that needs more than its *.cpp files
# compiled and run has a CMakeLists.txt that calls:
#
# keepsake_add_example([SOURCES <file>...] [ARGS <argument>...] [INPUT <file>] [EXPECT <file>] [NO_PCH])
#
# The test and the demo run it in an empty folder with ARGS and the file INPUT as its input, so give whole paths.
function(keepsake_add_example)
    cmake_parse_arguments(PARSE_ARGV 0 arg "NO_PCH" "INPUT;EXPECT" "SOURCES;ARGS")
    if(NOT arg_SOURCES)
        file(GLOB arg_SOURCES CONFIGURE_DEPENDS "${example_dir}/*.cpp")
    endif()
    if(arg_NO_PCH)
        list(APPEND arg_SOURCES NO_PCH)
    endif()
    keepsake_add_program(${example} ${arg_SOURCES})
    set_target_properties(${example} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    keepsake_add_run(${example} ${example} ARGS ${arg_ARGS} INPUT ${arg_INPUT} EXPECT ${arg_EXPECT})

    if(example STREQUAL KEEPSAKE_DEMO)
        keepsake_run_command(command demo ${example} ARGS ${arg_ARGS} INPUT ${arg_INPUT})
        add_custom_target(demo COMMAND ${command} DEPENDS ${example} USES_TERMINAL VERBATIM)
    endif()
endfunction()

set(examples ${KEEPSAKE_DEMO})
if(KEEPSAKE_BUILD_EXAMPLES)
    file(GLOB examples CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cpp)
    list(TRANSFORM examples REPLACE "/.*" "")
    list(REMOVE_DUPLICATES examples)
endif()

foreach(example IN LISTS examples)
    set(example_dir "${CMAKE_CURRENT_SOURCE_DIR}/${example}")
    file(GLOB own_rules CONFIGURE_DEPENDS "${example_dir}/CMakeLists.txt")
    if(own_rules)
        add_subdirectory(${example})
    elseif(IS_DIRECTORY "${example_dir}")
        keepsake_add_example()
    else()
        message(FATAL_ERROR "keepsake: KEEPSAKE_DEMO is '${example}', but there is no examples/${example}")
    endif()
endforeach()
