# A game as a user builds it: header-only, with none of the suites' flags. saves.mjs plays it in Chromium.
find_program(KEEPSAKE_CHROMIUM NAMES chromium chromium-browser google-chrome REQUIRED)

function(keepsake_add_web_game name objects)
    add_executable(web_${name} $<TARGET_OBJECTS:${objects}>)
    target_link_libraries(web_${name} PRIVATE keepsake::keepsake)
    target_link_options(web_${name} PRIVATE -sEXPORTED_FUNCTIONS=_play -sEXPORTED_RUNTIME_METHODS=ccall
                        -sSTACK_SIZE=1MB -sSTACK_OVERFLOW_CHECK=2 ${ARGN})
    add_test(NAME web.${name} COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${CMAKE_CURRENT_SOURCE_DIR}/saves.mjs"
                                      "${KEEPSAKE_CHROMIUM}" $<TARGET_FILE:web_${name}> ${name})
endfunction()

foreach(objects web_game web_game_with_threads)
    add_library(${objects} OBJECT game.cpp)
    target_link_libraries(${objects} PRIVATE keepsake::keepsake)
endforeach()
target_compile_options(web_game_with_threads PRIVATE ${keepsake_wasm_features})

keepsake_add_web_game(no_threads web_game)
keepsake_add_web_game(no_pool web_game_with_threads ${keepsake_wasm_features} -lidbfs.js)
keepsake_add_web_game(pool web_game_with_threads ${keepsake_wasm_features} -sPTHREAD_POOL_SIZE=1)
