import { randomInt } from 'node:crypto';

/**
 * A plain HTTP caller with its own cookies and address. `get`, `post` and the rest give the answer's JSON and
 * throw on a refusal, with its `status` and `code`; `send` gives the whole answer and never throws.
 */
export function httpCaller(url, { token, ip = `2001:db8:${randomInt(9999)}:${randomInt(9999)}::1` } = {}) {
  const cookies = new Map();

  async function send(method, path, body, headers = {}) {
    const all = {
      'Content-Type': 'application/json',
      'X-Forwarded-For': ip,
      Cookie: [...cookies].map((pair) => pair.join('=')).join('; '),
      ...(token ? { Authorization: `Bearer ${token}` } : { Origin: url }),
      ...headers,
    };
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: Object.entries(all).filter(([, value]) => value !== undefined),
      body: typeof body === 'string' ? body : JSON.stringify(body),
    });
    for (const cookie of response.headers.getSetCookie()) cookies.set(...cookie.split(';')[0].split('='));
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
  }

  const json = (method) => async (path, body, headers) => {
    const answer = await send(method, path, body, headers);
    if (answer.status < 400) return answer.body;
    throw Object.assign(
      new Error(`${method} ${path}: ${answer.body.code}: ${answer.body.detail}`),
      answer.body,
    );
  };
  return {
    cookies,
    send,
    get: json('GET'),
    post: json('POST'),
    put: json('PUT'),
    patch: json('PATCH'),
    delete: json('DELETE'),
  };
}

/** The problem document of a request that must be refused. */
export const refusal = (request) =>
  request.then(
    (answer) => Promise.reject(new Error(`Expected a refusal, got ${JSON.stringify(answer)?.slice(0, 300)}`)),
    (error) => (error.code ? error : Promise.reject(error)),
  );

export const codeOf = async (request) => (await refusal(request)).code;
