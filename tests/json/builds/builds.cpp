#include <doctest/doctest.h>

#include "shared.hpp"

#if defined(SIMDJSON_H) || defined(BOOST_PFR_CORE_HPP)
#error "keepsake/json/calls.hpp must stay light"
#endif

namespace builds {

TEST_CASE("files that are built with different flags load one struct") {
    const std::string levels = R"("levels":[0.75,"NaN","-Infinity",-0,7.038531e-26])";
    const std::string in_order = R"({"fov":90,)" + levels + "}";
    for (const std::string& text : {in_order, "{" + levels + R"(,"fov":90})"}) {
        CHECK(through_debug(text) == in_order);
        CHECK(through_release(text) == in_order);
    }
    CHECK(through_release(R"({"levels":[1e39]})") == "/levels/0");
}

TEST_CASE("a type that another file compiles needs only the light header") {
    auto profile = keepsake::from_json<Profile>(R"({"name":"Ada"})");
    CHECK(keepsake::from_json_into(*profile, R"({"settings":{"fov":80}})"));
    CHECK(*keepsake::to_json(*profile) == R"({"name":"Ada","settings":{"fov":80,"levels":[]}})");
}

}  // namespace builds
