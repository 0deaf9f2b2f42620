#include <keepsake/json.hpp>

#include "contenders/library.hpp"

namespace bench {
namespace {

struct keepsake_calls {
    template <class T> static void read(const std::string& text, T* kept) {
        auto loaded = keepsake::from_json<T>(text);
        deliver(*loaded, kept);
    }

    template <class T> static void write(std::string& out, const T& value) {
        const auto written = keepsake::to_json_into(out, value, {.enums = keepsake::enum_style::numbers});
        if (!written) require(false, written.error().message());
    }
};

}  // namespace

library keepsake_library() { return make_library<keepsake_calls>("keepsake"); }

}  // namespace bench
