// A software authenticator: one P-256 credential, no attestation.
import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';

const sha256 = (data) => createHash('sha256').update(data).digest();
const text = (bytes) => Buffer.from(bytes).toString('base64url');
const [PRESENT, WITH_CREDENTIAL] = [0x01, 0x40];

export function softwarePasskey(origin) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const id = randomBytes(16);
  const header = (flags) => Buffer.concat([sha256(new URL(origin).hostname), Buffer.of(flags, 0, 0, 0, 0)]);
  const clientData = (type, challenge, from = origin) =>
    Buffer.from(JSON.stringify({ type, challenge, origin: from }));
  return {
    create({ challenge }) {
      const [x, y] = ['x', 'y'].map((name) =>
        Buffer.from(publicKey.export({ format: 'jwk' })[name], 'base64url'),
      );
      const cose = isoCBOR.encode(
        new Map([
          [1, 2],
          [3, -7],
          [-1, 1],
          [-2, x],
          [-3, y],
        ]),
      );
      const authData = Buffer.concat([
        header(PRESENT | WITH_CREDENTIAL),
        Buffer.alloc(16),
        Buffer.of(0, 16),
        id,
        cose,
      ]);
      const attestation = isoCBOR.encode(
        new Map([
          ['fmt', 'none'],
          ['attStmt', new Map()],
          ['authData', authData],
        ]),
      );
      const clientDataJSON = text(clientData('webauthn.create', challenge));
      return { id: text(id), response: { clientDataJSON, attestationObject: text(attestation) } };
    },
    get({ challenge }, from) {
      const data = clientData('webauthn.get', challenge, from);
      const signature = sign('sha256', Buffer.concat([header(PRESENT), sha256(data)]), privateKey);
      const response = {
        clientDataJSON: text(data),
        authenticatorData: text(header(PRESENT)),
        signature: text(signature),
      };
      return { id: text(id), response };
    },
  };
}
