// Plays game.cpp in a browser: saves.mjs CHROMIUM GAME.js no_threads|no_pool|pool
import assert from 'node:assert/strict';
import {mkdtempSync, readdirSync, rmSync, statSync} from 'node:fs';
import {createRequire} from 'node:module';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';

import {Chromium, serve} from './chromium.mjs';

const [program, script, build] = process.argv.slice(2);
const origin = await serve(script);
const profile = mkdtempSync(join(tmpdir(), 'keepsake-web-'));
let browser = new Chromium(program, profile);

async function until(ask, wanted) {
    const deadline = Date.now() + 60_000;
    let answer;
    while ((answer = await ask()) !== wanted && Date.now() < deadline) await sleep(20);
    assert.equal(answer, wanted);
}

const argumentsOf = (line) => {
    const [verb, slot = '', number = 0] = line.split(' ');
    return ['play', 'string', ['string', 'string', 'number'], [verb, slot, +number]];
};

class Game {
    static async open() {
        const game = Object.assign(new Game(), {tab: await browser.newTab()});
        await game.start('Page.navigate', {url: origin});
        return game;
    }

    async start(method, params) {
        await this.tab.evaluate('globalThis.started = false');
        await this.tab.call(method, params);
        await until(() => this.tab.evaluate('globalThis.started').catch(String), true);
    }

    async reload() {
        await this.start('Page.reload');
        await this.becomes('stored');
    }

    // The browser gets no turn between these, as within one frame.
    frame(...lines) {
        return this.tab.evaluate(`${JSON.stringify(lines.map(argumentsOf))}.map((call) => Module.ccall(...call))`);
    }

    async expect(...steps) {
        const answers = await this.frame(...steps.map(([line]) => line));
        assert.deepEqual(steps.map(([line], i) => [line, answers[i]]), steps.map(([line, wanted]) => [line, wanted ?? '']));
    }

    becomes(status) { return until(async () => (await this.frame('status'))[0], status); }

    reports(events) {
        let seen = '';
        return until(async () => seen += (await this.frame('poll'))[0], events);
    }
}

// Makes the page's next reads of one file's record fail, `times` times.
const failReads = (name, times) => `{
    let left = ${times};
    const get = IDBObjectStore.prototype.get;
    IDBObjectStore.prototype.get = function (key) {
        const request = get.call(this, key);
        if (key == '/${name}' && left-- > 0) this.transaction.abort();
        return request;
    };
}`;

const written = 'ok but not_stored';
let game;

const tests = {
    async 'a save outlasts a reload, and is not called stored before it is'() {
        game = await Game.open();
        await game.becomes('stored');
        await game.expect(['load a', 'error not_found'], ['save a 1', written], ['save a 2', written],
                          ['set volume 7', written], ['status', 'not_stored'], ['load a', '2']);
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load a', '2'], ['get volume', '7']);
    },

    async 'before the storage is read, nothing is missing and nothing is replaced'() {
        await game.start('Page.reload');
        const early = ['load a', 'list', 'save a 9', 'remove a', 'get volume', 'set volume 9'];
        await game.expect(['status', 'loading'], ...early.map((line) => [line, 'error loading']),
                          ['exists unused', 'yes'], ['background a 9'], ['flush', 'a error loading;']);
        await game.becomes('stored');
        await game.expect(['load a', '2'], ['get volume', '7'], ['exists unused', 'no']);
    },

    async 'a backup and a removal last too'() {
        await game.expect(['restore a', written], ['save b 3', written], ['set volume 8', written], ['unset', written]);
        await game.becomes('stored');
        await game.expect(['remove b', written]);
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load a', '1'], ['load b', 'error not_found'], ['get volume', '7']);
    },

    async 'a background save ends once the browser has it, and then outlasts a crash'() {
        await game.expect(['background b 4'], ['background c 5'], ['load b', '4'], ['load c', '5'], ['poll', ''],
                          ['pending', '2'], ['thread', build === 'pool' ? 'worker' : 'main']);
        await game.reports('b ok;c ok;');
        await browser.kill();
        browser = new Chromium(program, profile);
        game = await Game.open();
        await game.becomes('stored');
        await game.expect(['load b', '4'], ['load c', '5']);
    },

    async 'a pool is used where its workers are not marked as loaded, as from Emscripten 6'() {
        if (build !== 'pool') return;
        await game.reload();
        await game.tab.evaluate('PThread.unusedWorkers.forEach((worker) => delete worker.loaded)');
        await game.expect(['background b 4'], ['load b', '4'], ['thread', 'worker']);
        await game.reports('b ok;');
    },

    async 'a file that the browser has lost is damaged, and the rest load'() {
        await game.expect(['save f 1', written], ['large f 2']);
        await game.reports('f ok;');
        await game.becomes('stored');
        await browser.close();
        const large = readdirSync(profile, {recursive: true}).map((name) => join(profile, name))
            .filter((path) => path.includes('IndexedDB') && statSync(path).size > 900_000);
        assert.equal(large.length, 1);
        assert.match(large[0], /blob/);
        rmSync(large[0]);

        browser = new Chromium(program, profile);
        game = await Game.open();
        for (const amount of [6, 7]) {
            await game.becomes('stored');
            await game.expect(['load f', 'error damaged'], ['load f 1', '1'], ['load b', '4'], ['list', 'ok'],
                              [`save e ${amount}`, written]);
            await game.becomes('stored');
            await game.reload();
        }
        assert.match((await game.frame('save f 3'))[0], /^ok/);
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load f', '3'], ['load e', '7']);
    },

    async 'a read that fails is tried again, and a file that stays unread is not stored over'() {
        await game.start('Page.reload');
        await game.tab.evaluate(failReads('f.sav', 1));
        await game.becomes('stored');
        await game.expect(['load f', '3']);

        await game.start('Page.reload');
        await game.tab.evaluate(failReads('f.sav', Infinity));
        await game.becomes('stored');
        await game.expect(['load f', 'error damaged'], ['save e 8', written]);
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load f', '3'], ['load e', '8']);
    },

    async 'events keep their order when only the first have been stored'() {
        await game.expect(['background b 4']);
        await until(async () => (await game.frame('pending'))[0], '0');
        await game.expect(['background c 5'], ['background e 5'], ['load c', '5'], ['poll', 'b ok;'], ['pending', '2']);
        await game.reports('c ok;e ok;');
    },

    async 'flush cannot wait for the browser, and says so'() {
        await game.expect(['background c 6'], ['flush', `c ${written};`], ['pending', '0']);
        await game.becomes('stored');
    },

    async 'a second tab waits for the first, and then has its saves'() {
        const second = await Game.open();
        await second.becomes('error other_tab');
        await second.expect(['load a', 'error other_tab'], ['save a 9', 'error other_tab']);
        await game.expect(['save a 10', written]);
        await game.becomes('stored');
        await game.tab.close();
        game = second;
        await game.becomes('stored');
        await game.expect(['load a', '10'], ['load c', '6']);
    },

    async 'the stack that the manual asks for takes a save of any depth'() {
        await game.expect(['nest a 256', 'ok'], ['nest a 100000', 'error too_deep']);
    },

    async 'a folder that is only in memory is an error'() {
        await game.expect(['save_in saves 1', 'error not_stored'], ['status saves', 'error not_stored'],
                          ['save_in /keepsake/Ash/other 1', 'error not_stored']);
    },

    async 'a file system that the game mounts is left to the game'() {
        if (build !== 'no_pool') return;
        await game.tab.evaluate('FS.mkdir("/own"); FS.mount(IDBFS, {}, "/own"); 0');
        await game.expect(['save_in /own/saves 1', written], ['status /own/saves', 'not_stored']);
    },

    async 'what the game writes or deletes itself is stored with the next change'() {
        const note = '"/keepsake/Ash/Żółw_ Fire/note"';
        await game.tab.evaluate(`FS.writeFile(${note}, "mine")`);
        await game.expect(['save e 1', written]);
        await game.becomes('stored');
        await game.reload();
        assert.equal(await game.tab.evaluate(`FS.readFile(${note}, {encoding: "utf8"})`), 'mine');
        await game.tab.evaluate(`FS.unlink(${note})`);
        await game.expect(['save e 2', written]);
        await game.becomes('stored');
        await game.reload();
        assert.equal(await game.tab.evaluate(`FS.analyzePath(${note}).exists`), false);
    },

    async 'when the site\'s data is cleared, the game hears of it, and the next save stores everything'() {
        await game.tab.call('Storage.clearDataForOrigin', {origin, storageTypes: 'indexeddb'});
        await until(async () => /cleared its storage/.test(await game.frame('status')), true);
        // A browser looks up the quota when it opens the database, so it is lowered now, for the next test.
        await game.tab.call('Storage.overrideQuotaForOrigin', {origin, quotaSize: 500_000});
        await game.expect(['save b 11', written]);
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load a', '10'], ['load b', '11']);
    },

    async 'past the quota, the old save stays, and storing goes on once there is room'() {
        await game.expect(['large a 12']);
        await game.reports('a error quota;');
        await game.expect(['status', 'error quota'], ['load a', '12']);
        await game.reload();
        await game.expect(['load a', '10'], ['large d 13']);
        await game.reports('d error quota;');
        await game.expect(['save b 14', written], ['remove d', written]);
        await game.becomes('stored');
        await game.expect(['large d 15']);
        await game.reports('d error quota;');
        await game.tab.call('Storage.overrideQuotaForOrigin', {origin});
        await game.becomes('stored');
        await game.reload();
        await game.expect(['load b', '14'], ['load d', '15']);
    },

    async 'where the browser refuses its storage, the game is told why'() {
        await game.start('Page.reload');
        await game.tab.evaluate('indexedDB.open = () => { throw new DOMException("denied", "SecurityError"); }');
        await until(async () => /cannot read .* SecurityError: denied/.test(await game.frame('status')), true);
        assert.match((await game.frame('save a 16'))[0], /^error .*SecurityError/);
    },

    async 'a page with no locks, as over plain http, is told what it needs'() {
        await game.start('Page.reload');
        await game.tab.evaluate('delete Navigator.prototype.locks');
        assert.match((await game.frame('status'))[0], /^error .*https or localhost/);
    },

    async 'under node, a save to memory works, with a warning'() {
        if (build !== 'no_threads') return;
        const module = createRequire(import.meta.url)(script);
        await until(() => module.calledRun, true);
        const play = (line) => module.ccall(...argumentsOf(line));
        assert.deepEqual(['background a 1', 'poll', 'load a', 'status'].map(play), ['', `a ${written};`, '1', 'not_stored']);
    },
};

try {
    for (const [name, test] of Object.entries(tests)) {
        console.log(name);
        await test();
    }
} finally {
    await browser.kill();
    rmSync(profile, {recursive: true, force: true, maxRetries: 5});
}
