# It counts the heap as the memory suite does.
target_sources(worlds_tests PRIVATE ../memory/heap_test.cpp)
