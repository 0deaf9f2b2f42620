// What the tests of world_store share.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <string>
#include <vector>

#include <keepsake/save/world.hpp>
#include <storage/helpers.hpp>

namespace parts {

using namespace saves;
namespace fs = std::filesystem;

struct Chunk {
    int turn = 0;
    std::string tiles;
    bool operator==(const Chunk&) const = default;
};

/// Its tiles are `size` bytes, which start with a text that no other turn's have.
inline Chunk chunk(int turn, std::size_t size = 16) {
    Chunk made{turn, "<turn " + std::to_string(turn) + ">"};
    made.tiles.resize(size, static_cast<char>('a' + turn % 26));
    return made;
}

struct scratch_world : scratch_folder {
    fs::path file = path / "world.db";

    [[nodiscard]] names files() const {
        ks::disk_storage disk(path);
        return files_in(disk);
    }
};

template <class T>
ks::result<void> put_one(ks::world_store& world, std::string_view key, const T& part, ks::commit_options how = {}) {
    auto change = world.begin();
    const ks::result<void> staged = change.put(key, part);
    return staged ? change.commit(std::move(how)) : staged;
}

inline void put_in_background(ks::world_store& world, std::string_view key, int turn) {
    auto change = world.begin();
    REQUIRE(change.put(key, chunk(turn)));
    change.commit_in_background();
}

/// The turn of a whole chunk, or minus the code of the error.
inline int turn_of(const ks::world_store& world, ks::part_id part, const ks::load_options& how = {}) {
    const auto got = world.get<Chunk>(part, how);
    if (got) CHECK(*got == chunk(got->turn, got->tiles.size()));
    return got ? got->turn : -static_cast<int>(got.error().code);
}
constexpr int gives(errc code) { return -static_cast<int>(code); }

inline std::string bytes_of(const fs::path& file) {
    std::string bytes(static_cast<std::size_t>(fs::file_size(file)), '\0');
    std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    return bytes;
}

inline void write_bytes(const fs::path& file, std::string_view bytes) {
    fs::create_directories(file.parent_path());
    std::ofstream(file, std::ios::binary) << bytes;
}

/// Another program that has the file open.
class shell {
public:
    explicit shell(const fs::path& file) { REQUIRE(sqlite3_open(file.string().c_str(), &db_) == SQLITE_OK); }
    shell(const shell&) = delete;
    shell& operator=(const shell&) = delete;
    ~shell() { sqlite3_close(db_); }

    /// The first column of each row.
    names operator()(const std::string& text) const {
        names found;
        const auto take = [](void* list, int, char** columns, char**) {
            static_cast<names*>(list)->emplace_back(columns[0] != nullptr ? columns[0] : "");
            return 0;
        };
        REQUIRE_MESSAGE(sqlite3_exec(db_, text.c_str(), take, &found, nullptr) == SQLITE_OK,
                        std::string(sqlite3_errmsg(db_)));
        return found;
    }

private:
    sqlite3* db_ = nullptr;
};

inline names run_sql(const fs::path& file, const std::string& text) { return shell(file)(text); }

}  // namespace parts
