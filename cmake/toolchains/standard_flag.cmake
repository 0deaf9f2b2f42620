# Read once CMake has chosen the compiler's flags. See keepsake_use_standard.
set(CMAKE_CXX20_STANDARD_COMPILE_OPTION "${keepsake_standard_flag}")
set(CMAKE_CXX20_EXTENSION_COMPILE_OPTION "${keepsake_standard_flag}")
