#pragma once

// Keeps a folder of Emscripten's in-memory file system in the browser's IndexedDB. All of it runs on the main thread.
//
// Emscripten's IDBFS would not do. It makes the database a mirror of this tab's files, so it deletes what another tab
// has saved, or everything if it has not read them yet. It also misses a change within one millisecond of the last.
#if defined(__EMSCRIPTEN__)

#include <emscripten/em_asm.h>

#include <cerrno>
#include <cstdint>
#include <string>
#include <string_view>

#include <keepsake/core/error.hpp>

#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wdollar-in-identifier-extension"
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#pragma clang diagnostic ignored "-Wvariadic-macro-arguments-omitted"

namespace keepsake::detail::web {

/// What holds a folder's files. The scripts below use these numbers.
enum class place : std::int32_t {
    disk = 0,         ///< The host's, under node.
    page_memory = 1,  ///< Nothing but the page.
    unknown = 2,      ///< The memory of a node process, or a file system that the game has mounted.
    unread = 3,       ///< The database, which has not been read.
    database = 4,
};

/// The script fills it in, a word at a time.
struct report {
    place where = place::disk;
    /// Changes are numbered from 1: the last that was made, that a transaction has ended with, and that is stored.
    std::int32_t made = 0;
    std::int32_t tried = 0;
    std::int32_t stored = 0;
    /// An `errno` for what is wrong now, or 0.
    std::int32_t failure = 0;
    char why[200]{};
};

// clang-format off

inline bool in_browser() { return MAIN_THREAD_EM_ASM_INT({ return !ENVIRONMENT_IS_NODE; }) != 0; }

/// Starts to read the database into `root`, a folder three deep that exists, unless that has begun.
inline void start_reading(const char* root) {
    MAIN_THREAD_EM_ASM(({
        const root = UTF8ToString($0);
        const folders = Module["keepsakeFolders"] ||= new Map();
        if (folders.has(root)) return;
        const folder = {isRead: false, made: 0, tried: 0, stored: 0, failure: 0, why: ""};
        folders.set(root, folder);

        let database = null;
        let stamps = new Map();  // Of the files as the database has them.
        let isStoring = false;
        let retry = 0;

        const fail = (code, why) => { folder.failure = code; folder.why = why; };
        const failWith = (thrown) => fail(thrown?.name == "QuotaExceededError" ? $1 : $2,
                                          [thrown?.name, thrown?.message].filter(Boolean).join(": "));
        const ended = (transaction) => new Promise((resolve, reject) => {
            transaction.oncomplete = resolve;
            transaction.onabort = () => reject(transaction.error);
        });
        // keepsake changes no file in place, so each version of one has an inode of its own.
        const stampOf = (facts) => [facts.ino, facts.size, +facts.mtime].join();

        const connect = () => new Promise((resolve, reject) => {
            const request = indexedDB.open(root, 1);
            request.onupgradeneeded = () => request.result.createObjectStore("files");
            request.onerror = () => reject(request.error);
            request.onsuccess = () => {
                database = request.result;
                // The database closes when the player clears the site's data. The next change stores every file again.
                database.onclose = database.onversionchange = () => {
                    database?.close();
                    database = null;
                    fail($2, "the browser has closed or cleared its storage");
                };
                for (const name of stamps.keys()) stamps.set(name, "");
                resolve();
            };
        });

        const ask = (makeRequest) => new Promise((resolve, reject) => {
            const request = makeRequest(database.transaction("files").objectStore("files"));
            request.onsuccess = () => resolve(request.result);
            request.onerror = () => reject(request.error);
        });

        // A browser keeps a large value in a file of its own, and may lose that one. It is then given a text that no
        // load takes, so a store finds it damaged. Its record stays until the game replaces or removes the file.
        const readFile = async (name) => {
            for (let tries = 1;; ++tries) {
                try {
                    const file = await ask((files) => files.get(name));
                    if (ArrayBuffer.isView(file?.[0])) return file;
                    throw new DOMException("the record is not a file", "NotReadableError");
                } catch (thrown) {
                    if (!database) throw thrown;
                    // Any other error may pass, as when memory is short.
                    if (thrown?.name == "NotReadableError" || tries == 4) {
                        return [new TextEncoder().encode("The browser has lost this file. " + thrown), 0];
                    }
                }
                await new Promise((resolve) => setTimeout(resolve, 500 * tries));
            }
        };

        const read = async () => {
            await connect();
            const names = await ask((files) => files.getAllKeys());
            (await Promise.all(names.map(readFile))).forEach(([bytes, time], i) => {
                const path = root + names[i];
                FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
                FS.writeFile(path, bytes, {canOwn: true});
                FS.utime(path, time, time);
                stamps.set(names[i], stampOf(FS.stat(path)));
            });
            folder.isRead = true;
        };

        const scan = (within, found) => {
            for (const entry of FS.readdir(root + within)) {
                if (entry == "." || entry == ".." || entry.endsWith(".ks-tmp")) continue;
                const name = within + "/" + entry;
                const facts = FS.stat(root + name);
                if (FS.isDir(facts.mode)) scan(name, found);
                else found.set(name, facts);
            }
            return found;
        };

        // One transaction, so the database holds the folder as it was at one moment.
        const write = async () => {
            if (!database) await connect();
            const found = scan("", new Map());
            const changed = [...found].filter(([name, facts]) => stamps.get(name) != stampOf(facts))
                                      .map(([name, facts]) => [name, [FS.readFile(root + name), +facts.mtime]]);
            const transaction = database.transaction("files", "readwrite", {"durability": "strict"});
            const files = transaction.objectStore("files");
            try {
                for (const name of stamps.keys()) if (!found.has(name)) files.delete(name);
                for (const [name, file] of changed) files.put(file, name);
            } catch (thrown) {
                transaction.abort();
                throw thrown;
            }
            transaction.commit();
            await ended(transaction);
            stamps = new Map([...found].map(([name, facts]) => [name, stampOf(facts)]));
        };

        folder.store = async () => {
            if (isStoring) return;
            isStoring = true;
            clearTimeout(retry);
            do {
                const change = folder.made;
                try {
                    await write();
                    folder.stored = change;
                    fail(0, "");
                } catch (thrown) {
                    failWith(thrown);
                }
                folder.tried = change;
            } while (folder.tried != folder.made);
            isStoring = false;
            if (folder.failure) retry = setTimeout(folder.store, 5000);
        };

        // The lock is held until the page goes. Another tab reads nothing before its turn, so it has no stale files.
        const start = async () => {
            if (!navigator.locks) return fail($2, "the page must come from https or localhost");
            let patience = 0;
            const hold = async () => {
                clearTimeout(patience);
                fail(0, "");
                await read();
                await new Promise(() => {});
            };
            await navigator.locks.request(root, {"ifAvailable": true}, (lock) => lock && hold());
            // After a reload, the old page may take a moment to let go.
            patience = setTimeout(() => fail($3, "the game is open in another tab"), 1000);
            await navigator.locks.request(root, hold);
        };
        start().catch(failWith);
    }), root, ENOSPC, EIO, EBUSY);
}

/// `folder` is absolute and normal, and need not exist. With `changed`, it first starts to store what has changed.
inline report report_on(const char* folder, bool changed = false) noexcept {
    report found;
    MAIN_THREAD_EM_ASM(({
        let path = UTF8ToString($0);
        const folder = Module["keepsakeFolders"]?.get(path.split("/", 4).join("/"));
        if (folder) {
            if ($1) {
                ++folder.made;
                folder.store();
            }
            HEAP32.set([folder.isRead ? 4 : 3, folder.made, folder.tried, folder.stored, folder.failure], $2 / 4);
            HEAPU8.set(new TextEncoder().encode(folder.why).subarray(0, $4), $3);
            return;
        }
        let inMemory = false;
        if (typeof MEMFS != "undefined" && FS.lookupPath) {
            while (path && !FS.analyzePath(path).exists) path = path.slice(0, path.lastIndexOf("/"));
            inMemory = FS.lookupPath(path || "/", {follow: true}).node.mount?.type === MEMFS;
        }
        HEAP32[$2 / 4] = ENVIRONMENT_IS_NODE ? (inMemory ? 2 : 0) : (inMemory ? 1 : 2);
    }), folder, changed, &found, found.why, sizeof found.why - 1);
    return found;
}

/// A page makes a new worker only once its main thread returns to the browser, so waiting for one there would hang.
/// An idle worker has been loaded, unless the game has Emscripten load its pool late, which sets `pthreadPoolReady`.
inline bool can_start_thread() {
    return EM_ASM_INT({
        if (typeof PThread == "undefined") return false;
        if (ENVIRONMENT_IS_PTHREAD) return true;
        const late = Module["pthreadPoolReady"];
        late?.then(() => late.keepsakeSawIt = true);
        return PThread.unusedWorkers.length > 0 && (!late || !!late.keepsakeSawIt);
    }) != 0;
}

// clang-format on

/// Why the folder cannot be used, or has not been stored.
KEEPSAKE_COLD inline error failure_in(const std::string& folder, const report& found) {
    if (found.where == place::page_memory) {
        return {.code = errc::not_stored,
                .detail = "this folder is only in the page's memory, and goes with the page; use save_folder()",
                .file = folder};
    }
    const bool is_loading = found.failure == 0;
    const std::string_view lead =
        found.where == place::unread ? "cannot read the browser's storage: " : "the browser has not stored the saves: ";
    return {.code = errc::io,
            .detail = concat({lead, is_loading ? "it is still loading; wait for folder_status()" : found.why}),
            .file = folder,
            .os_code = is_loading ? EAGAIN : found.failure};
}

}  // namespace keepsake::detail::web

#pragma clang diagnostic pop

#endif
