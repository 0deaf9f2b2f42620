include("${CMAKE_CURRENT_LIST_DIR}/conda_compiler.cmake")
keepsake_use_conda_compiler(gcc16 gcc g++ gxx=16)
keepsake_use_standard(26)
