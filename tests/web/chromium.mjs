// Serves a program on localhost, and drives a headless Chromium through the DevTools protocol on a pipe.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {basename} from 'node:path';

export async function serve(script) {
    const wasm = script.replace(/js$/, 'wasm');
    const files = new Map([
        ['/', ['text/html', `<script>var Module = {postRun: () => globalThis.started = true};</script>
                             <script src="${basename(script)}"></script>`]],
        ['/' + basename(script), ['text/javascript', readFileSync(script)]],
        ['/' + basename(wasm), ['application/wasm', readFileSync(wasm)]],
    ]);
    const server = createServer((request, response) => {
        const [type, body] = files.get(request.url) ?? ['text/plain', ''];
        // Threads need the last two.
        response.writeHead(body ? 200 : 404, {
            'Content-Type': `${type}${type.startsWith('text') ? '; charset=utf-8' : ''}`,
            'Cross-Origin-Opener-Policy': 'same-origin',
            'Cross-Origin-Embedder-Policy': 'require-corp',
        }).end(body);
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    return `http://127.0.0.1:${server.address().port}`;
}

export class Chromium {
    #process;
    #exited;
    #calls = new Map();
    #lastId = 0;

    constructor(program, profile) {
        const flags = ['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-background-networking',
                       '--disable-component-update', '--disable-sync', '--no-proxy-server',
                       '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
                       '--remote-debugging-pipe', `--user-data-dir=${profile}`];
        if (process.getuid?.() === 0) flags.push('--no-sandbox');
        this.#process = spawn(program, [...flags, 'about:blank'],
                              {stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'], detached: true});
        this.#exited = once(this.#process, 'exit').then(() => {
            for (const answer of this.#calls.values()) answer({error: {message: 'Chromium has exited'}});
        });
        let unread = '';
        this.#process.stdio[4].setEncoding('utf8').on('error', () => {}).on('data', (text) => {
            const messages = (unread + text).split('\0');
            unread = messages.pop();
            for (const message of messages.map((one) => JSON.parse(one))) this.#calls.get(message.id)?.(message);
        });
    }

    async call(method, params = {}, sessionId = undefined) {
        const id = ++this.#lastId;
        this.#process.stdio[3].write(JSON.stringify({id, method, params, sessionId}) + '\0');
        const {result, error} = await new Promise((resolve) => this.#calls.set(id, resolve));
        this.#calls.delete(id);
        if (error) throw new Error(`${method}: ${error.message}`);
        return result;
    }

    async newTab() {
        const {targetId} = await this.call('Target.createTarget', {url: 'about:blank'});
        const {sessionId} = await this.call('Target.attachToTarget', {targetId, flatten: true});
        const call = (method, params) => this.call(method, params, sessionId);
        const evaluate = async (expression) => {
            const answer = await call('Runtime.evaluate', {expression, returnByValue: true, awaitPromise: true});
            if (answer.exceptionDetails) throw new Error(answer.result.description ?? answer.exceptionDetails.text);
            return answer.result.value;
        };
        return {call, evaluate, close: () => this.call('Target.closeTarget', {targetId})};
    }

    async close() {
        await this.call('Browser.close').catch(() => {});
        await this.#exited;
    }

    // As a crash would: every process of this browser, with no chance to write anything.
    async kill() {
        if (this.#process.exitCode === null && !this.#process.signalCode) process.kill(-this.#process.pid, 'SIGKILL');
        await this.#exited;
    }
}
