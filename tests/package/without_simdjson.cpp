// The compiled library of a build that has no reader.
#include <keepsake/json/write.hpp>
#include <keepsake/save/text_store.hpp>

struct Options {
    int fov = 90;
};

int main() {
    keepsake::text_store store("saves");
    const auto text = keepsake::to_json(Options{});
    if (!text || !store.save_text(1, *text)) return 1;
    const auto loaded = store.load_text(1);
    return loaded && loaded->body == R"({"fov":90})" ? 0 : 1;
}
