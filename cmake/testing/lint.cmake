# Targets that are never built. They put the headers, and the code that has no unity build of its own, into a
# few units of the compilation database: clang-tidy spends most of its time on each unit's third-party headers.
keepsake_write_flags("${PROJECT_BINARY_DIR}/flags.rsp" keepsake_program)

function(keepsake_add_lint_unit name)
    file(GLOB_RECURSE files CONFIGURE_DEPENDS ${ARGN})
    # These two are a pair, which other headers put around a dependency's.
    list(FILTER files EXCLUDE REGEX "/(hide|restore)_macros[.]hpp$")
    set(text "")
    foreach(file IN LISTS files)
        # Each fuzzer defines the same function.
        string(MAKE_C_IDENTIFIER "fuzz${file}" unique)
        string(APPEND text "#undef LLVMFuzzerTestOneInput\n#define LLVMFuzzerTestOneInput ${unique}\n#include \"${file}\"\n")
    endforeach()
    file(CONFIGURE OUTPUT lint/${name}.cpp CONTENT "@text@" @ONLY)
    add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/lint/${name}.cpp")
    target_link_libraries(lint_${name} PRIVATE keepsake_program keepsake_test_settings keepsake_dependency::rapidjson
                          keepsake_dependency::nlohmann keepsake_dependency::boost_json keepsake_dependency::cereal)
endfunction()

# src/ sorts after the headers, so they are checked as header-only, where every definition in one must be inline.
keepsake_add_lint_unit(headers include/*.hpp src/*.cpp tests/package/consumer/*.cpp)
keepsake_add_lint_unit(without_simdjson tests/package/without_simdjson.cpp)
target_compile_definitions(lint_without_simdjson PRIVATE KEEPSAKE_COMPILED)
keepsake_add_lint_unit(opt_ins tests/package/opt_ins.cpp)
keepsake_add_lint_unit(games tests/web/*.cpp tests/warnings/*.cpp)
keepsake_add_lint_unit(benchmarks benchmarks/*_bench.cpp benchmarks/harness.cpp benchmarks/contenders/*.cpp benchmarks/build_cost/*.cpp)
keepsake_add_lint_unit(fuzzers tests/fuzz/*.cpp)
