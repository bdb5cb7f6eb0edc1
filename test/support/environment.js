import { runInContext } from 'node:vm';
import { TestEnvironment } from 'jest-environment-node';

// In Jest's sandbox each use of a global calls into C++, which slows arithmetic-heavy libraries severalfold.
// A constant of the same name in the sandbox's outermost scope is found first, at no cost.
const BUILT_INS =
  `Array ArrayBuffer BigInt Boolean Buffer DataView Error Int32Array JSON Map Math Number Object Promise
  Reflect Set String Symbol Uint8Array Uint32Array`.split(/\s+/);

export default class extends TestEnvironment {
  async setup() {
    await super.setup();
    runInContext(`const { ${BUILT_INS} } = globalThis;`, this.getVmContext());
  }
}
