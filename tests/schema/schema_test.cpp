#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include <keepsake/schema.hpp>

#include "schema/everything.hpp"
#include "schema/linked.hpp"

namespace schema_test {

namespace ks = keepsake;

std::string at(const ks::value& schema, std::string_view pointer) {
    const ks::value* const found = ks::find_pointer(schema, pointer);
    return found != nullptr ? *ks::to_json(*found) : "absent";
}

TEST_CASE("a schema has ranges, defaults, aliases and adapters") {
    const ks::value schema = ks::json_schema<everything::save>();
    CHECK(at(schema, "/$schema") == R"("https://json-schema.org/draft/2020-12/schema")");
    CHECK(at(schema, "/properties/level") == R"({"type":"integer","minimum":0,"maximum":255})");
    CHECK(at(schema, "/properties/rank/deprecated") == "true");
    CHECK(at(schema, "/allOf") == R"([{"anyOf":[{"required":["level"]},{"required":["rank"]}]}])");
    CHECK(at(schema, "/properties/seed/maximum") == "18446744073709551615");
    CHECK(at(schema, "/properties/name") == R"({"type":"string","default":"Ada"})");
    CHECK(at(schema, "/properties/heirloom") == R"({"$ref":"#/$defs/spare","default":{"damage":9}})");
    CHECK(at(schema, "/properties/played/maximum") == "2147483647");
    CHECK(at(schema, "/$defs/feeling") == R"({"enum":["calm","angry","cross"]})");
    CHECK(at(schema, "/$defs/hand/anyOf/0/properties/$type") == R"({"enum":["sword","blade"]})");
}

TEST_CASE("a schema follows the dialect") {
    const ks::value unity = ks::json_schema<everything::save>({.dialect = ks::dialect::unity});
    CHECK(at(unity, "/$defs/feeling") == R"({"enum":[0,1],"description":"0 = calm, 1 = angry"})");
    CHECK(at(unity, "/properties/counts/items/required") == R"(["key","value"])");
    CHECK(at(unity, "/properties/key/maxItems") == "4");

    const ks::value newtonsoft = ks::json_schema<everything::save>({.dialect = ks::dialect::newtonsoft});
    CHECK(at(newtonsoft, "/properties/feeling/default") == "0");
    CHECK(at(newtonsoft, "/properties/counts/propertyNames") == R"({"enum":["calm","angry","cross"]})");
}

TEST_CASE("a default has no id and no table of rows") {
    for (const ks::dialect dialect : {ks::dialect::native, ks::dialect::unity}) {
        const ks::value schema = ks::json_schema<linked::world>({.dialect = dialect});
        CHECK(at(schema, "/properties/capital/default") == R"({"people":9})");
        CHECK(at(schema, "/properties/boss/default") == "null");
        CHECK(at(schema, "/$defs/capital/properties/$id") == R"({"type":"string"})");
        CHECK((at(schema, "/properties/references") != "absent") == (dialect == ks::dialect::unity));
    }
}

TEST_CASE("recursion is a reference, named after a key and never after a type") {
    CHECK(at(ks::json_schema<everything::quest>(), "/properties/steps/items") == R"({"$ref":"#"})");
    CHECK(at(ks::json_schema<everything::save>(), "/$defs/quests/properties/steps/items") ==
          R"({"$ref":"#/$defs/quests"})");
    CHECK(at(ks::json_schema<std::vector<everything::quest>>(), "/items") == R"({"$ref":"#/$defs/item"})");
}

}  // namespace schema_test
