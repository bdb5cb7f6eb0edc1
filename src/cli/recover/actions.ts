export { addresses, exportWallet as export, keys, publicKey as 'public-key', xprv } from './looking.ts';
export { broadcast, scan, sign, sweep } from './spending.ts';
