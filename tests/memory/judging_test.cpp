#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include <storage/helpers.hpp>

#include "memory/heap.hpp"

namespace judging_test {

using namespace saves;

TEST_CASE("judging an edited or damaged file takes at most three times its size") {
    std::string body = "[";
    while (body.size() < 400'000) body += R"({"a":[[1,2],{"b":3}]},)";
    body.back() = ']';
    const auto fill = [](char with, std::ptrdiff_t spared) {
        return [=](std::string& file) { std::fill(file.begin() + 200, file.end() - spared, with); };
    };
    const std::vector<std::function<void(std::string&)>> accidents{
        [](std::string& file) { file[file.rfind('3')] = '4'; },
        [](std::string& file) { file.insert(file.size() - 1, "/* mine */"); },
        [](std::string& file) { file.pop_back(); },
        [](std::string& file) { file.replace(file.find("[["), file.size() - 200, file.size() - 200, '['); },
        [](std::string& file) { file.assign(file.size(), '\0'); },
        fill('\0', 0),
        fill('\0', 9),
        fill('\xFF', 9),
        fill('x', 0),
        fill('x', 9),
        [](std::string& file) { file.replace(file.find('[') + 1, file.npos, std::string(400'000, '1') + "x]"); },
        [](std::string& file) {
            file.replace(file.find('[') + 1, file.npos, "/**/" + std::string(400'000, '1') + "e");
        },
        [](std::string& file) {
            file.replace(file.find('[') + 1, file.npos,
                         "/*" + std::string(200'000, 'a') + "*/" + std::string(200'000, 'z'));
        }};
    for (const bool plain : {false, true}) {
        for (const auto& accident : accidents) {
            INFO("accident ", &accident - accidents.data(), ", plain ", plain);
            const scratch_folder folder;
            ks::disk_storage disk(folder.path);
            ks::text_store store(folder.path, {.plain = plain, .pattern = "{}.sav"});
            std::string file = *ks::encode_save({{.format = plain ? 0 : 1}, body});
            put(disk, "1.sav.bak", file);
            accident(file);
            put(disk, "1.sav", file);
            CHECK(heap::during([&] { return store.load_text(1, {}, {.recover = true}).status(); }).passing <
                  3 * file.size());
            CHECK(heap::during([&] { return store.restore_backup(1); }).passing < 3 * file.size());
            put(disk, "1.sav", file);
            CHECK(heap::during([&] { return store.save_text(1, "0"); }).passing < 3 * file.size());
        }
    }
}

}  // namespace judging_test
