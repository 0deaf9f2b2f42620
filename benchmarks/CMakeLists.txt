# Each *_bench.cpp is a section; see harness.hpp. No unity build: no contender may shape another's code.
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp contenders/*.cpp)
add_executable(keepsake_bench harness.cpp ${sources})
target_include_directories(keepsake_bench PRIVATE .)
target_link_libraries(keepsake_bench PRIVATE keepsake_program keepsake_dependency::rapidjson
                      keepsake_dependency::nlohmann keepsake_dependency::boost_json keepsake_dependency::cereal)
target_compile_definitions(keepsake_bench PRIVATE BOOST_ALL_NO_LIB)
set_target_properties(keepsake_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# conda-forge's msgpack-cxx asks for a Boost of its own, which it does not need here, so it gets a folder to itself.
if(KEEPSAKE_CONDA)
    keepsake_conda_create("${CMAKE_CURRENT_BINARY_DIR}/msgpack" --no-deps msgpack-cxx=7.0.0)
endif()
find_path(KEEPSAKE_MSGPACK_DIR msgpack.hpp HINTS "${CMAKE_CURRENT_BINARY_DIR}/msgpack" PATH_SUFFIXES include Library/include)
if(KEEPSAKE_MSGPACK_DIR)
    target_include_directories(keepsake_bench SYSTEM PRIVATE "${KEEPSAKE_MSGPACK_DIR}")
    target_compile_definitions(keepsake_bench PRIVATE KEEPSAKE_BENCH_MSGPACK)
endif()

set(measure_build_cost "")
if(NOT MSVC)
    set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
    keepsake_write_flags("${flags}" keepsake_program)
    set(measure_build_cost COMMAND "${CMAKE_COMMAND}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DFLAGS=${flags}" -DROUNDS=3
                           "-DNLOHMANN=$<TARGET_PROPERTY:keepsake_dependency::nlohmann,INTERFACE_INCLUDE_DIRECTORIES>"
                           -P "${CMAKE_CURRENT_SOURCE_DIR}/build_cost/measure.cmake")
    add_custom_target(build_cost ${measure_build_cost} USES_TERMINAL VERBATIM)
endif()

set(measure_world_memory "")
if(KEEPSAKE_WITH_SQLITE AND LINUX)
    add_executable(world_memory world_memory.cpp)
    target_link_libraries(world_memory PRIVATE keepsake_program)
    set_target_properties(world_memory PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
    set(measure_world_memory COMMAND world_memory)
endif()

add_custom_target(bench COMMAND keepsake_bench --tsv "${PROJECT_BINARY_DIR}/results.tsv" ${measure_world_memory}
                  ${measure_build_cost} USES_TERMINAL VERBATIM)
