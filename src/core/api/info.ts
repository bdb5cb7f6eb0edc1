import * as z from 'zod';
import { NETWORK_NAMES } from '../names.ts';
import { time } from './fields.ts';
import { route } from './route.ts';

export const getInfo = route({
  method: 'get',
  path: '/info',
  summary: 'Tell which network the service is on',
  access: 'public',
  response: z.object({
    network: z.enum(NETWORK_NAMES),
    practice: z.boolean(),
    electrumUrl: z.string().optional(),
    /** The clock that waits and limits run on. */
    now: time,
  }),
});

export const getOpenApi = route({
  method: 'get',
  path: '/openapi.json',
  summary: 'Describe this API in OpenAPI 3.1',
  access: 'public',
  response: z.record(z.string(), z.unknown()),
});
