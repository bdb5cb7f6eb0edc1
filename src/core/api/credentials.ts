import * as z from 'zod';
import { action } from './actions.ts';
import { email, encryptedKey, hex32, id, secondFactor } from './fields.ts';
import { route } from './route.ts';

export const startCredentialsChange = route({
  method: 'post',
  path: '/account/credentials/keys',
  summary: 'Fetch the encrypted user keys, and let this session submit one change of password or email',
  access: 'session',
  body: z.object({ ...secondFactor }),
  response: z.object({ wallets: z.array(z.object({ id, encryptedUserKey: encryptedKey.optional() })) }),
});

export const changeCredentials = route({
  method: 'post',
  path: '/account/credentials',
  summary: "Change the password, the email or both, with every wallet's key and seal, after the wait",
  access: 'session',
  body: z.object({
    currentLoginSecret: hex32,
    loginSecret: hex32,
    email: email.optional().describe('A new address must also confirm, from a mailed link'),
    wallets: z
      .array(z.object({ id, seal: hex32, encryptedUserKey: encryptedKey.optional() }))
      .max(200)
      .describe('Every sealed wallet whose password is not lost'),
    contacts: z.array(z.object({ id, seal: hex32 })).max(1000),
  }),
  response: action,
  status: 201,
});
