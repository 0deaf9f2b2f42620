#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <keepsake/detail/save/format/checksum.hpp>
#include <keepsake/detail/save/storage/sdl_container.hpp>

namespace keepsake::detail {

/// Whole files that change in one step, in a container that can only write them in place.
///
/// New bytes go first to a journal, `NAME.ks-new`, with their checksum after them. While that is whole, it is the
/// file. It is then copied to `NAME`, and removed.
class sdl_journal {
public:
    sdl_journal(sdl_container& files, std::size_t max_file_size) : files_(files), most_(max_file_size) {}

    /// Without `with_bytes`, the size and the time are enough.
    result<file_part> read(const std::string& name, bool with_bytes) {
        auto journal = journal_for(name);
        if (!failed_with(journal, errc::not_found)) return journal;
        return with_bytes ? files_.read(name, most_) : files_.find(name);
    }

    result<void> write(const std::string& name, std::string bytes) {
        if (bytes.size() > most_) return sdl_container::too_large(name, most_);
        // An earlier journal may be the only whole copy.
        if (result<void> settled = settle(name); !settled) return settled;
        const std::string journal = concat({name, suffix});
        const std::size_t size = bytes.size();
        bytes += checksum().add(bytes).hex();
        unless_finished failed([&] { ignoring_exceptions([&] { return files_.remove(journal); }); });
        if (result<void> written = files_.write(journal, bytes); !written) return written;
        failed.finished();
        // The change is made, and a later one finishes what fails here.
        ignoring_exceptions([&] { return files_.write(name, {bytes.data(), size}) && files_.remove(journal); });
        return {};
    }

    /// The journal goes last, as what is behind it may be torn.
    result<void> remove(const std::string& name) {
        const result<void> removed = files_.remove(name);
        return removed ? files_.remove(concat({name, suffix})) : removed;
    }

    result<std::vector<std::string>> list() {
        auto names = files_.list();
        if (!names) return names;
        for (const std::string& name : with_journals(*names)) {
            const auto journal = journal_for(name);
            if (is_transient(journal)) return journal.error();
            if (journal && std::ranges::count(*names, name) == 0) names->push_back(name);
        }
        std::erase_if(*names, [](const std::string& name) { return name.ends_with(suffix); });
        return names;
    }

    /// Finishes the changes that were cut short. A failure is left for a later attempt.
    void settle_all() {
        for (const std::string& name : with_journals(files_.list().value_or({}))) static_cast<void>(settle(name));
    }

private:
    static constexpr std::string_view suffix = ".ks-new";
    static constexpr std::size_t checksum_size = 16;

    static std::vector<std::string> with_journals(const std::vector<std::string>& names) {
        std::vector<std::string> owners;
        for (const std::string& name : names) {
            if (name.ends_with(suffix)) owners.push_back(name.substr(0, name.size() - suffix.size()));
        }
        return owners;
    }

    /// What the journal of `name` holds. One that is not whole is `errc::not_found`.
    result<file_part> journal_for(const std::string& name) {
        auto journal = files_.read(concat({name, suffix}), (std::max)(most_, most_ + checksum_size));
        if (!journal) return journal;
        const std::string_view all = journal->bytes;
        const std::size_t size = all.size() - (std::min)(all.size(), checksum_size);
        if (checksum().add(all.substr(0, size)).hex() != all.substr(size)) return error{.code = errc::not_found};
        journal->bytes.resize(size);
        journal->file_size = size;
        return journal;
    }

    /// Succeeds once `name` is whole without its journal.
    result<void> settle(const std::string& name) {
        const auto journal = journal_for(name);
        if (!journal && !failed_with(journal, errc::not_found)) return journal.error();
        if (journal) {
            if (result<void> copied = files_.write(name, journal->bytes); !copied) return copied;
        }
        static_cast<void>(files_.remove(concat({name, suffix})));
        return {};
    }

    sdl_container& files_;
    std::size_t most_;
};

}  // namespace keepsake::detail
