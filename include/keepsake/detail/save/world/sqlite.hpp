#pragma once

// A connection to SQLite whose calls give results. Values only ever reach it as bound parameters.

#include <sqlite3.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

#include <keepsake/detail/core/exceptions.hpp>

static_assert(SQLITE_VERSION_NUMBER >= 3031000, "keepsake: a world_store needs SQLite 3.31 or later");

namespace keepsake::detail::sql {

/// Bytes to bind as a BLOB, or else as TEXT, which is what a plain string is bound as.
struct bytes {
    std::string_view data;
    bool is_blob = true;
};

/// The row that a query has reached. Its views last until the next.
class row {
public:
    explicit row(sqlite3_stmt* statement) : statement_(statement) {}

    [[nodiscard]] std::int64_t integer(int column) const { return sqlite3_column_int64(statement_, column); }
    [[nodiscard]] bool is_text(int column) const { return sqlite3_column_type(statement_, column) == SQLITE_TEXT; }
    [[nodiscard]] std::string_view text(int column) const {
        const auto* const data = static_cast<const char*>(sqlite3_column_blob(statement_, column));
        const auto size = static_cast<std::size_t>(sqlite3_column_bytes(statement_, column));
        return data != nullptr ? std::string_view(data, size) : std::string_view();
    }

private:
    sqlite3_stmt* statement_;
};

/// One thread at a time uses it.
class connection {
public:
    connection() = default;
    connection(const connection&) = delete;
    connection& operator=(const connection&) = delete;
    ~connection() { close(); }

    result<void> open(const std::string& name, int flags, const std::string& vfs) {
        close();
        const int code = sqlite3_open_v2(name.c_str(), &handle_, flags | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE,
                                         vfs.empty() ? nullptr : vfs.c_str());
        if (code == SQLITE_OK) return {};
        const unless_finished afterwards([&] { close(); });
        return failure(code);
    }

    /// It rolls back a transaction that is under way.
    void close() noexcept {
        for (const auto& [text, statement] : prepared_) sqlite3_finalize(statement);
        prepared_.clear();
        sqlite3_close(handle_);
        handle_ = nullptr;
    }

    [[nodiscard]] bool is_open() const noexcept { return handle_ != nullptr; }
    [[nodiscard]] sqlite3* handle() const noexcept { return handle_; }

    void set(int option, bool on) const { sqlite3_db_config(handle_, option, on ? 1 : 0, static_cast<int*>(nullptr)); }

    /// Runs statements that have no parameters, and are not worth keeping prepared.
    result<void> script(const char* text) const {
        return outcome(sqlite3_exec(handle_, text, nullptr, nullptr, nullptr));
    }

    /// Calls `take(row)` for each row, for as long as that returns true. `text` must be a literal.
    template <std::predicate<const row&> Take, class... Values>
    result<void> query(std::string_view text, Take take, const Values&... values) {
        sqlite3_stmt*& statement = prepared_[text];
        int code = SQLITE_OK;
        if (statement == nullptr) {
            code = sqlite3_prepare_v2(handle_, text.data(), static_cast<int>(text.size()), &statement, nullptr);
        }
        const unless_finished afterwards([&] { sqlite3_reset(statement); });
        [[maybe_unused]] int place = 0;
        ((code = code == SQLITE_OK ? bind(statement, ++place, values) : code), ...);
        while (code == SQLITE_OK) {
            code = sqlite3_step(statement);
            if (code != SQLITE_ROW) break;
            const bool goes_on = take(row(statement));
            // A column that there is no memory for reads as empty.
            if (sqlite3_errcode(handle_) == SQLITE_NOMEM) return failure(SQLITE_NOMEM);
            code = goes_on ? SQLITE_OK : SQLITE_DONE;
        }
        return outcome(code);
    }

    template <class... Values> result<void> run(std::string_view text, const Values&... values) {
        return query(text, [](const row&) { return true; }, values...);
    }

    /// The first column of a query's first row, or 0.
    result<std::int64_t> integer(std::string_view text) {
        std::int64_t number = 0;
        result<void> found = query(text, [&](const row& at) { return number = at.integer(0), false; });
        return {std::move(found), number};
    }

    /// Ends the transaction, if there is one.
    void roll_back() const noexcept {
        if (handle_ != nullptr && sqlite3_get_autocommit(handle_) == 0) {
            sqlite3_exec(handle_, "ROLLBACK", nullptr, nullptr, nullptr);
        }
    }

    [[nodiscard]] result<void> outcome(int code) const {
        return code == SQLITE_OK || code == SQLITE_DONE ? result<void>() : failure(code);
    }

private:
    static int bind(sqlite3_stmt* statement, int place, std::int64_t number) {
        return sqlite3_bind_int64(statement, place, number);
    }
    static int bind(sqlite3_stmt* statement, int place, std::string_view text) {
        return bind(statement, place, bytes{text, false});
    }
    static int bind(sqlite3_stmt* statement, int place, bytes value) {
        // A null pointer would bind NULL.
        const char* const data = value.data.empty() ? "" : value.data.data();
        return value.is_blob
                   ? sqlite3_bind_blob64(statement, place, data, value.data.size(), SQLITE_STATIC)
                   : sqlite3_bind_text64(statement, place, data, value.data.size(), SQLITE_STATIC, SQLITE_UTF8);
    }

    KEEPSAKE_COLD result<void> failure(int code) const {
        switch (static_cast<unsigned>(code) & 0xFFU) {
            case SQLITE_NOMEM: return result<void>(no_memory_t{});
            case SQLITE_NOTADB: return make_diagnostic(errc::foreign_file, "the file is not a world");
            case SQLITE_CORRUPT: return make_diagnostic(errc::damaged, "the world's file is damaged or cut short");
            case SQLITE_BUSY:
            case SQLITE_LOCKED: return make_diagnostic(errc::io, "the world is locked by another process or store");
            case SQLITE_FULL: return make_diagnostic(errc::io, "the disk is full");
            case SQLITE_READONLY:
                return make_diagnostic(errc::read_only, "the world's file or its folder is read-only");
            case SQLITE_TOOBIG:
                return make_diagnostic(errc::too_large, "a part is larger than limits.max_size or SQLite allows");
            default: break;
        }
        const int os_code = sqlite3_system_errno(handle_);
        const std::string reason = os_code != 0 ? ": " + std::system_category().message(os_code) : "";
        return error{.code = errc::io, .detail = concat({sqlite3_errmsg(handle_), reason}), .os_code = os_code};
    }

    sqlite3* handle_ = nullptr;
    std::map<std::string_view, sqlite3_stmt*> prepared_;
};

}  // namespace keepsake::detail::sql
