import { httpCaller } from './http.js';

/** Asks for a recovery link as a stranger would, and reads it from the mailbox. */
export async function recoveryToken(service, email, purpose) {
  await httpCaller(service.url).post('/recovery/links', { email, purpose });
  await service.ctx.jobs.runAll();
  return service.mailbox.token(email, purpose === 'claim' ? 'To claim' : 'To choose a new password');
}

/** Drafts a sweep with no login, signs it and hands it in with `proof`: a token, a code or nothing. */
export async function claim(service, wallet, address, proof = {}, { role = 'backup', feeRate = 2 } = {}) {
  const api = httpCaller(service.url);
  const descriptor = wallet.descriptor.text;
  const { psbt } = await api.post('/claims/draft', { descriptor, address, feeRate });
  return api.post('/claims', { descriptor, psbt: wallet.sign(psbt, role), ...proof });
}

/** Presses the button behind the newest link that follows `words` in a mailbox. */
export async function press(service, email, words) {
  await service.settle();
  const answer = await httpCaller(service.url).post('/links/use', {
    token: service.mailbox.token(email, words),
  });
  await service.settle();
  return answer;
}
