#include "party.hpp"

template <> struct keepsake::describe<Member> {
    static constexpr auto value = record().identity();
};

keepsake::result<Party> load_party() {
    return keepsake::from_json<Party>(R"({"leader":{"$id":"1","follows":{"$ref":"1"}}})");
}
