#pragma once

// Each command prints its own output and errors, and returns the exit code.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include <keepsake/save/files.hpp>

#include "containers.hpp"

namespace savetool {

inline constexpr int exit_ok = 0;
/// The answer is no: a file is damaged, two differ, or a pointer leads nowhere.
inline constexpr int exit_no = 1;
inline constexpr int exit_failed = 2;

/// The command line. Each command uses a few of these.
struct request {
    secret key;
    std::string file;
    std::string second_file;
    std::vector<std::string> files;
    /// The key of a world's part.
    std::optional<std::string> part;
    std::optional<std::string> state;
    std::string prefix;
    std::string pointer;
    bool has_pointer = false;
    std::string value;
    std::size_t depth = ~std::size_t{};
    bool raw = false;
    bool add = false;
    bool force = false;
    std::string target;
    bool compress = false;
    bool encrypt = false;
    std::optional<int> data_version;
    std::string version_key;
    bool join = false;
    std::optional<std::size_t> block;
    std::string space = "game";
    std::string name = "Save";
};

int show(const request& asked);
int list(const request& asked);
int verify(const request& asked);
int get(const request& asked);
int diff(const request& asked);
int structs(const request& asked);

int set(const request& asked);
int remove_value(const request& asked);
int convert(const request& asked);
int restore(const request& asked);
int rescue(const request& asked);

/// Prints an error, and returns `exit_failed`.
int fail(const fault& what, const std::string& file = {});
void warn(const ks::warning& note);

/// Replaces a file in one step, or prints the bytes if its name is `-`.
int write_to(const std::string& name, const ks::result<std::string>& bytes, ks::keep_backup backup,
             const secret& key = {});

/// Opens a file, or the part of a world that `asked` names, or prints why not.
std::optional<save> open_or_explain(const std::string& name, const request& asked);

/// Whole, as far as can be told without a codec or a key that is missing.
bool is_whole(const opened& file);

// The words of a listing.
std::string kind_of(container kind, const ks::save_header& header);
std::string time_of(const ks::save_header& header);
std::string state_of(const opened& file);

}  // namespace savetool
