// Debian's Electrum wallet as a daemon that knows one server, on loopback.
import { freePort, launch } from '../../stack/processes.js';

export async function startElectrumWallet(folder, electrumUrl) {
  const port = await freePort();
  const daemon = launch([
    ...['/usr/bin/electrum', '--regtest', '-D', folder, 'daemon'],
    ...['--oneserver', '--server', `${new URL(electrumUrl).host}:t`],
    ...['--rpcsock', 'tcp', '--rpchost', '127.0.0.1', '--rpcport', `${port}`],
    ...['--rpcuser', 'test', '--rpcpassword', 'test'],
  ]);

  async function call(method, params = {}) {
    const response = await fetch(`http://127.0.0.1:${port}/`, {
      method: 'POST',
      headers: { authorization: `Basic ${btoa('test:test')}`, connection: 'close' },
      body: JSON.stringify({ id: 1, method, params }),
    });
    const { result, error } = await response.json();
    if (error) throw new Error(`Electrum's ${method} failed: ${JSON.stringify(error)}`);
    return result;
  }
  try {
    await daemon.until(async () => (await call('getinfo')).connected);
  } catch (error) {
    await daemon.stop();
    throw error;
  }

  /** Opens a wallet file, and gives a way to run commands on it. */
  async function open(path) {
    expect(await call('load_wallet', { wallet_path: path })).toBeTruthy();
    const command = (method, params) => call(method, { ...params, wallet: path });
    return Object.assign(command, { close: () => call('close_wallet', { wallet_path: path }) });
  }
  return { open, call, stop: daemon.stop };
}
