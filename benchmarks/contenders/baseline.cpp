#include "baselines.hpp"
#include "contenders/library.hpp"

namespace bench {
namespace {

simdjson::ondemand::parser reused_parser;

struct baseline_calls {
    template <class T> static void read(const std::string& text, T* kept) {
        simdjson::ondemand::document document = reused_parser.iterate(text.data(), text.size(), text.capacity());
        T value;
        baseline::read(document.get_value().value(), value);
        deliver(value, kept);
    }

    template <class T> static void write(std::string& out, const T& value) {
        out.clear();
        baseline::write(out, value);
    }
};

}  // namespace

library baseline_library() { return make_library<baseline_calls>("baseline"); }

}  // namespace bench
