#include "throwing/faults.hpp"

#include <cstdlib>
#include <new>
#include <string>

#include <doctest/doctest.h>

#include <keepsake/detail/core/exceptions.hpp>

namespace faults {

void* allocate(std::size_t size) noexcept { return allocations.blows() ? nullptr : std::malloc(size == 0 ? 1 : size); }

void* allocate_or_throw(std::size_t size) {
    void* const object = allocate(size);
    if (object == nullptr) throw std::bad_alloc();
    return object;
}

TEST_CASE("no memory is reported without taking any") {
    keepsake::result<std::string> outcome = std::string();
    const bool allocated = allocations.during(0, [&] {
        outcome = keepsake::detail::or_out_of_memory([]() -> keepsake::result<std::string> { throw std::bad_alloc(); });
    });
    CHECK(!allocated);
    REQUIRE(!outcome);
    CHECK(outcome.error().code == keepsake::errc::out_of_memory);
    CHECK(allocations.during(0, [] { ::operator delete(::operator new(1, std::nothrow)); }));
}

}  // namespace faults

void* operator new(std::size_t size) { return faults::allocate_or_throw(size); }
void* operator new[](std::size_t size) { return faults::allocate_or_throw(size); }
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return faults::allocate(size); }
void* operator new[](std::size_t size, const std::nothrow_t& /*tag*/) noexcept { return faults::allocate(size); }
void operator delete(void* object) noexcept { std::free(object); }
void operator delete[](void* object) noexcept { std::free(object); }
void operator delete(void* object, std::size_t /*size*/) noexcept { std::free(object); }
void operator delete[](void* object, std::size_t /*size*/) noexcept { std::free(object); }
void operator delete(void* object, const std::nothrow_t& /*tag*/) noexcept { std::free(object); }
void operator delete[](void* object, const std::nothrow_t& /*tag*/) noexcept { std::free(object); }
