# Targets that are never built. They put the headers, and the code that has no unity build of its own, into a
# few units of the compilation database: clang-tidy spends most of its time on each unit's third-party headers.
keepsake_write_flags("${PROJECT_BINARY_DIR}/flags.rsp" keepsake_program)

function(keepsake_add_lint_unit name)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    set(text "")
    foreach(file IN LISTS files)
        # Each fuzzer defines the same function.
        string(MAKE_C_IDENTIFIER "fuzz${file}" unique)
        string(APPEND text "#undef LLVMFuzzerTestOneInput\n#define LLVMFuzzerTestOneInput ${unique}\n#include \"${file}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT lint/${name}.cpp CONTENT "@text@" @ONLY)
    add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/lint/${name}.cpp")
    target_link_libraries(lint_${name} PRIVATE keepsake_program keepsake_test_settings keepsake_dependency::rapidjson
                          keepsake_dependency::nlohmann keepsake_dependency::boost_json)
endfunction()

keepsake_add_lint_unit(headers include/*.hpp tests/package/consumer/*.cpp)
keepsake_add_lint_unit(benchmarks benchmarks/*.cpp)
keepsake_add_lint_unit(fuzzers tests/fuzz/*.cpp)
