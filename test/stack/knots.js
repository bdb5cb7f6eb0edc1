import { existsSync } from 'node:fs';
import { machine } from 'node:os';
import { join } from 'node:path';
import { freePort, launch, TOOLS } from './processes.js';

const LIBRARIES = join(TOOLS, `knots/usr/lib/${machine()}-linux-gnu`);
const LOADER = join(LIBRARIES, machine() === 'aarch64' ? 'ld-linux-aarch64.so.1' : 'ld-linux-x86-64.so.2');
const NO_NETWORK = ['networkactive', 'listen', 'connect', 'dnsseed', 'fixedseeds', 'natpmp', 'listenonion'];

/** A regtest node with Core's relay policy, no wallet and no peers. */
export async function startKnots(folder) {
  if (!existsSync(LOADER)) throw new Error('Bitcoin Knots is missing. Run: bash test/stack/install.sh');
  const port = await freePort();
  const server = launch([
    ...[LOADER, '--library-path', LIBRARIES, join(TOOLS, 'knots/usr/bin/bitcoind')],
    ...['-regtest', `-datadir=${folder}`, '-corepolicy', '-txindex', '-disablewallet', '-dbcache=32'],
    ...NO_NETWORK.map((flag) => `-${flag}=0`),
    ...[
      '-rpcbind=127.0.0.1',
      '-rpcallowip=127.0.0.1',
      `-rpcport=${port}`,
      '-rpcuser=test',
      '-rpcpassword=test',
    ],
  ]);

  async function rpc(method, ...params) {
    const response = await fetch(`http://127.0.0.1:${port}/`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa('test:test')}`, connection: 'close' },
      body: JSON.stringify({ id: 1, method, params }),
    });
    const { result, error } = await response.json();
    if (error) throw Object.assign(new Error(error.message), { code: error.code });
    return result;
  }

  await server.until(() => rpc('getbestblockhash'));
  return { rpc, url: `http://test:test@127.0.0.1:${port}/`, stop: server.stop };
}
