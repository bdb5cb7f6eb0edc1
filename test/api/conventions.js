import { MAX_BODY_BYTES, MAX_BODY_DEPTH, MAX_BODY_VALUES } from '../../src/core/limits.ts';
import { httpCaller } from '../support/http.js';
import { newOwner } from '../support/owner.js';
import { newToken } from './support.js';

export function conventionCases(world) {
  test('the OpenAPI document has the schemas that validate requests', async () => {
    const { openapi, paths } = await httpCaller(world.service.url).get('/openapi.json');
    expect(openapi).toBe('3.1.0');
    const { parameters, requestBody, responses, security } = paths['/wallets/{id}/withdrawals'].post;
    expect(security).toEqual([{ token: ['spend'] }, { session: [] }]);
    expect(parameters.map(({ name, required }) => [name, required])).toEqual([
      ['id', true],
      ['Idempotency-Key', false],
    ]);
    const [, payment] = requestBody.content['application/json'].schema.oneOf;
    expect(payment.properties.recipients).toMatchObject({ minItems: 1, maxItems: 1000 });
    expect(responses[201].content['application/json'].schema.properties.fee).toMatchObject({
      type: 'integer',
    });
  });

  test('past the rate, a caller gets 429 with Retry-After, even after a restart, and others do not', async () => {
    const { service } = world;
    const owner = await newOwner(service);
    const wallet = await owner.newWallet();
    const [busy, quiet] = [await newToken(owner, wallet), await newToken(owner, wallet)];
    const statuses = async (caller, path, count) => {
      const answers = await Promise.all(Array.from({ length: count }, () => caller.send('GET', path)));
      return answers.map(({ status }) => status).sort();
    };
    service.ctx.requestsPerMinute = 3;
    expect(await statuses(busy.api, wallet.path, 5)).toEqual([200, 200, 200, 429, 429]);
    expect(await statuses(httpCaller(service.url), '/info', 4)).toEqual([200, 200, 200, 429]);
    expect(await statuses(httpCaller(service.url, { token: 'wrong' }), wallet.path, 4)).toEqual([
      401, 401, 401, 429,
    ]);
    expect(await statuses(quiet.api, wallet.path, 1)).toEqual([200]);

    await service.restart();
    service.ctx.requestsPerMinute = 3;
    const { body, headers } = await busy.api.send('GET', wallet.path);
    expect(body.code).toBe('rate_limited');
    expect(Number(headers.get('Retry-After'))).toBeGreaterThan(0);
    expect(service.logLines.join('')).toContain(headers.get('Request-Id'));

    await service.db('request_counts').update({ expire: Date.now() - 1 });
    expect(await statuses(busy.api, wallet.path, 1)).toEqual([200]);
  });

  const nested = (depth) => `{"token":"a","extra":${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}}`;
  const padded = (size) => '{"token":"a"}'.padEnd(size);
  test.each([
    ['at the size limit', padded(MAX_BODY_BYTES), 'invalid_link'],
    ['over the size limit', padded(MAX_BODY_BYTES + 1), 'body_too_large'],
    ['at the depth limit', nested(MAX_BODY_DEPTH), 'invalid_link'],
    ['over the depth limit', nested(MAX_BODY_DEPTH + 1), 'body_too_large'],
    ['with too many values', `[${'0,'.repeat(MAX_BODY_VALUES + 1)}0]`, 'body_too_large'],
    ['with brackets in a string', JSON.stringify({ token: `"${'['.repeat(50)}` }), 'invalid_link'],
    ['with a byte-order mark', '\ufeff{"token":"a"}', 'invalid_link'],
    ['that is cut short', '{"token":"hunter2', 'invalid_request'],
    ['that is null', 'null', 'invalid_request'],
  ])('a body %s', async (_, text, code) => {
    const { body } = await httpCaller(world.service.url).send('POST', '/links/read', text);
    expect(body.code).toBe(code);
    expect(body.detail).not.toContain('hunter2');
  });
}
