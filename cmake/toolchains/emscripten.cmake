include("${CMAKE_CURRENT_LIST_DIR}/conda_compiler.cmake")
set(keepsake_emscripten_version 4.0.9)
keepsake_use_conda_compiler(emscripten emcc em++ emscripten=${keepsake_emscripten_version})
set(CMAKE_CROSSCOMPILING_EMULATOR "${keepsake_compiler_prefix}/bin/node")
include("${keepsake_compiler_prefix}/lib/emscripten-${keepsake_emscripten_version}/cmake/Modules/Platform/Emscripten.cmake")
# A wasm program has no run path.
set(CMAKE_EXE_LINKER_FLAGS_INIT "")
