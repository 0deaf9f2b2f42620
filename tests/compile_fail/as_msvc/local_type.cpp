// expect: move it to a named namespace
#include <keepsake/json.hpp>

namespace {
struct Door {
    bool locked = false;
};
}  // namespace

int main() { return !keepsake::from_json<Door>(*keepsake::to_json(Door())); }
