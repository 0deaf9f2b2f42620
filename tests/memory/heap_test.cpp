#include "memory/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#include <doctest/doctest.h>

#include "support/sanitizer.hpp"

namespace heap {

void count_block(std::size_t size) {
    live += size;
    total += size;
    ++blocks;
    peak = std::max(peak, live);
    largest = std::max(largest, size);
}

TEST_CASE("the heap is counted") {
    const std::size_t total_before = total;
    const std::size_t blocks_before = blocks;
    const usage used = during([] { return std::vector<char>(std::vector<char>(3000).size() / 3); });
    const std::size_t bytes = total - total_before;
    CHECK(blocks - blocks_before == 2);
    CHECK(bytes == 4000);
    CHECK(used.passing == 3000);
    CHECK(used.pinned == 0);
}

}  // namespace heap

#if defined(KEEPSAKE_TEST_ADDRESS_SANITIZER)

// The sanitizer keeps its own `new`, and tells of each block. GCC does not install the header that declares these.
extern "C" {
int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*, std::size_t),
                                              void (*on_free)(const volatile void*));
int __sanitizer_get_ownership(const volatile void* block);
std::size_t __sanitizer_get_allocated_size(const volatile void* block);
}

namespace heap {

void on_malloc(const volatile void* /*block*/, std::size_t size) { count_block(size); }

/// The block may be older than the hooks.
void on_free(const volatile void* block) {
    if (__sanitizer_get_ownership(block) != 0) live -= std::min(live, __sanitizer_get_allocated_size(block));
}

[[maybe_unused]] const int hooks = __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);

}  // namespace heap

#else

namespace heap {

/// Each block starts with its size.
constexpr std::size_t prefix = alignof(std::max_align_t);

void* allocate(std::size_t size) {
    auto* const block = static_cast<char*>(std::malloc(prefix + size));
    if (block == nullptr) return nullptr;
    std::memcpy(block, &size, sizeof size);
    count_block(size);
    return block + prefix;
}

void* allocate_or_abort(std::size_t size) {
    void* const object = allocate(size);
    if (object == nullptr) std::abort();
    return object;
}

void release(void* object) {
    if (object == nullptr) return;
    char* const block = static_cast<char*>(object) - prefix;
    std::size_t size = 0;
    std::memcpy(&size, block, sizeof size);
    live -= size;
    std::free(block);
}

}  // namespace heap

void* operator new(std::size_t size) { return heap::allocate_or_abort(size); }
void* operator new[](std::size_t size) { return heap::allocate_or_abort(size); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return heap::allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return heap::allocate(size); }
void operator delete(void* object) noexcept { heap::release(object); }
void operator delete[](void* object) noexcept { heap::release(object); }
void operator delete(void* object, std::size_t /*size*/) noexcept { heap::release(object); }
void operator delete[](void* object, std::size_t /*size*/) noexcept { heap::release(object); }
void operator delete(void* object, const std::nothrow_t& /*tag*/) noexcept { heap::release(object); }
void operator delete[](void* object, const std::nothrow_t& /*tag*/) noexcept { heap::release(object); }

#endif
