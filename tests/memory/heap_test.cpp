#include "memory/heap.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>
#include <vector>

#include <doctest/doctest.h>

namespace heap {

/// Each block starts with its size.
constexpr std::size_t prefix = alignof(std::max_align_t);

void* allocate(std::size_t size) {
    auto* const block = static_cast<char*>(std::malloc(prefix + size));
    if (block == nullptr) return nullptr;
    std::memcpy(block, &size, sizeof size);
    live += size;
    peak = std::max(peak, live);
    largest = std::max(largest, size);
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

TEST_CASE("the heap is counted") {
    const usage used = during([] { return std::vector<char>(std::vector<char>(3000).size() / 3); });
    CHECK(used.passing == 3000);
    CHECK(used.pinned == 0);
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
