#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <keepsake/adapters.hpp>
#include <keepsake/adapters/glm.hpp>

namespace math_test {
namespace ks = keepsake;

template <class T> void check_shape(const T& value, std::string_view text) {
    CHECK(*ks::to_json(value, {.dialect = ks::dialect::unity}) == text);
    const auto back = ks::from_json<T>(text);
    REQUIRE(back);
    CHECK(back.warnings().empty());
    CHECK((*back == value));
}

TEST_CASE("the math types have Unity's shapes") {
    check_shape(ks::vector2{1, 0.15F}, R"({"x":1.0,"y":0.15000000596046449})");
    check_shape(ks::vector3{1, 2, 3}, R"({"x":1.0,"y":2.0,"z":3.0})");
    check_shape(ks::vector4{1, 2, 3, 4}, R"({"x":1.0,"y":2.0,"z":3.0,"w":4.0})");
    check_shape(ks::vector2_int{-1, 2}, R"({"x":-1,"y":2})");
    check_shape(ks::vector3_int{1, 2, 3}, R"({"x":1,"y":2,"z":3})");
    check_shape(ks::quaternion{}, R"({"x":0.0,"y":0.0,"z":0.0,"w":1.0})");
    check_shape(ks::color{1, 0.5F, 0}, R"({"r":1.0,"g":0.5,"b":0.0,"a":1.0})");
    check_shape(ks::color32{1, 2, 3}, R"({"r":1,"g":2,"b":3,"a":255})");
    check_shape(ks::rect{1, 2, 3, 4}, R"({"serializedVersion":"2","x":1.0,"y":2.0,"width":3.0,"height":4.0})");
    check_shape(ks::bounds{{1, 2, 3}, {4, 5, 6}},
                R"({"m_Center":{"x":1.0,"y":2.0,"z":3.0},"m_Extent":{"x":4.0,"y":5.0,"z":6.0}})");
}

TEST_CASE("the math types read the shapes of Newtonsoft converters, and refuse what does not fit") {
    CHECK(*ks::from_json<ks::rect>(R"({"x":1,"y":2,"width":3,"height":4})") == ks::rect{1, 2, 3, 4});
    CHECK(*ks::from_json<ks::bounds>(R"({"center":{"x":1},"extents":{"y":2}})") == ks::bounds{{1, 0, 0}, {0, 2, 0}});
    CHECK(ks::from_json<ks::color32>(R"({"g":256})").error().path == "/g");
    CHECK(ks::from_json<ks::rect>(R"({"width":"wide"})").error().path == "/width");
}

TEST_CASE("glm's types have the same shapes") {
    check_shape(glm::vec3(1, 2, 3), R"({"x":1.0,"y":2.0,"z":3.0})");
    check_shape(glm::ivec2(1, -2), R"({"x":1,"y":-2})");
    check_shape(glm::dvec4(1, 2, 3, 0.1), R"({"x":1.0,"y":2.0,"z":3.0,"w":0.1})");
    check_shape(glm::quat(4, 1, 2, 3), R"({"x":1.0,"y":2.0,"z":3.0,"w":4.0})");
    CHECK(ks::from_json<glm::quat>("{}")->w == 1);
}

TEST_CASE("a glm matrix is stored by row, then column") {
    check_shape(glm::mat3x2(1, 2, 3, 4, 5, 6), R"({"e00":1.0,"e01":3.0,"e02":5.0,"e10":2.0,"e11":4.0,"e12":6.0})");
    glm::mat4 moved(1);
    moved[3] = {7, 8, 9, 1};
    CHECK((*ks::from_json<glm::mat4>(R"({"e03":7,"e13":8,"e23":9})") == moved));
    CHECK((*ks::from_json<glm::mat4>(*ks::to_json(moved)) == moved));
    CHECK(ks::to_value(moved)->size() == 16);
}

}  // namespace math_test
