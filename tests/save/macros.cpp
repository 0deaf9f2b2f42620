// The save headers compile under the macros of Qt and of <windows.h>, and leave them as they were.
// NOLINTBEGIN
#define slots
#define signals public
#define emit
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
// NOLINTEND

#include <keepsake/save.hpp>

#define SPELLED(...) #__VA_ARGS__
#define EXPANDED(...) std::string_view(SPELLED(__VA_ARGS__))
static_assert(EXPANDED(slots).empty() && EXPANDED(emit).empty() && EXPANDED(signals) == "public");
static_assert(min(1, 2) == 1 && max(1, 2) == 2);

int main() {
    const keepsake::store_options three{3};
    keepsake::save_store store(std::make_shared<keepsake::memory_storage>(), three);
    return store.save(2, 7) && !store.save(3, 7) && *store.load<int>(2) == 7 ? 0 : 1;
}
