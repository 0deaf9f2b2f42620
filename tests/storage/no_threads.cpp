// A program of its own, as the macro must be the same in every file of one, the compiled library among them.
#define KEEPSAKE_NO_THREADS
#undef KEEPSAKE_COMPILED
#include <keepsake/save/storage/memory.hpp>
#include <keepsake/save/text_store.hpp>

int main() {
    keepsake::text_store store(std::make_shared<keepsake::memory_storage>());
    store.save_text_in_background(1, "[1]");
    const bool waited = store.pending() == 1;
    return waited && store.poll().at(0).status && store.load_text(1)->body == "[1]" ? 0 : 1;
}
