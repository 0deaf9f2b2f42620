if(KEEPSAKE_SLOW_TESTS)
    keepsake_add_suite(savetool_bodies rescued_bodies.cpp rescued_graphs.cpp)
endif()

# The rest tests savetool as a program. It is there only in a build that has the tools.
if(NOT TARGET savetool OR CMAKE_CROSSCOMPILING)
    return()
endif()

find_package(Python3 COMPONENTS Interpreter)
if(Python3_FOUND)
    foreach(name commands rescue)
        add_test(NAME savetool.${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/${name}.py")
    endforeach()
    set_tests_properties(savetool.commands savetool.rescue PROPERTIES ENVIRONMENT
        "SAVETOOL=$<TARGET_FILE:savetool>;CORPUS=${KEEPSAKE_CORPUS_DIR};ZSTD=$<BOOL:${KEEPSAKE_WITH_ZSTD}>;SODIUM=$<BOOL:${KEEPSAKE_WITH_SODIUM}>")
endif()

if(NOT KEEPSAKE_SLOW_TESTS)
    return()
endif()

# What `savetool structs` prints for each set of samples is compiled, all in one unit, and loads those samples.
set(unit "#include \"savetool/structs_check.hpp\"\n")
set(headers "")
function(keepsake_check_structs space)
    set(header "${CMAKE_CURRENT_BINARY_DIR}/${space}.hpp")
    add_custom_command(OUTPUT "${header}" COMMAND savetool structs --namespace ${space} ${ARGN} > "${header}"
                       DEPENDS savetool ${ARGN} VERBATIM)
    list(APPEND headers "${header}")
    string(APPEND unit "#include \"${header}\"\n")
    foreach(sample IN LISTS ARGN)
        cmake_path(GET sample FILENAME name)
        string(APPEND unit "TEST_CASE(\"structs for ${name}\") { check_structs<${space}::Save>(\"${sample}\"); }\n")
    endforeach()
    return(PROPAGATE unit headers)
endfunction()

file(GLOB samples CONFIGURE_DEPENDS samples/awkward_*.json)
keepsake_check_structs(awkward ${samples})
file(GLOB samples "${KEEPSAKE_CORPUS_DIR}/unity/*.json")
foreach(sample IN LISTS samples)
    cmake_path(GET sample STEM stem)
    string(MAKE_C_IDENTIFIER "unity_${stem}" space)
    keepsake_check_structs(${space} "${sample}")
endforeach()
if(NOT samples)
    string(APPEND unit "TEST_CASE(\"structs for the corpus\" * doctest::skip()) {}\n")
endif()

file(CONFIGURE OUTPUT structs.cpp CONTENT "@unit@" @ONLY)
keepsake_add_suite(savetool_structs "${CMAKE_CURRENT_BINARY_DIR}/structs.cpp" ${headers})
