import { appendFileSync, readFileSync } from 'node:fs';
import { TercetError } from '../../core/errors.ts';
import { versionOf } from '../../server/infra/master-keys.ts';
import { rotateMasterKey } from '../../server/operator/master-key.ts';
import { closeTerminal } from '../terminal.ts';
import { settingSources } from '../setting-sources.ts';
import { readSetting } from '../settings.ts';
import { newConfirmedKey } from './questions.ts';
import { counted, tell, withContext } from './session.ts';

export async function addKey() {
  const file = settingSources(process.env).fileOf('TERCET_MASTER_KEY');
  if (!file) {
    throw new TercetError(
      'no_key_file',
      'The key is not in a file. Set TERCET_MASTER_KEY to OLD,NEW on every instance instead, then run: tercet master-key rotate',
    );
  }
  readSetting('TERCET_MASTER_KEY');
  const key = await newConfirmedKey().finally(closeTerminal);
  // In place: a container sees the file that was mounted, not one that replaces it.
  appendFileSync(file, `${readFileSync(file, 'utf8').endsWith('\n') ? '' : '\n'}${key}\n`, { flush: true });
  tell(`Added the key ${versionOf(Buffer.from(key, 'hex'))} to ${file}.`);
  tell('Copy that file to any other machine with an instance, then run: tercet master-key rotate');
}

export const rotate = () =>
  withContext(async (ctx) => {
    if (readSetting('TERCET_MASTER_KEY').length < 2) {
      throw new TercetError('no_new_key', 'There is only one key. First run: tercet master-key add');
    }
    const moved = await rotateMasterKey(ctx);
    tell(
      `Moved ${counted(moved, 'secret')}. The database now needs only the last key, ${ctx.masterKeys.newest}.`,
    );
    tell(
      'Make a backup, and remove the earlier keys here. Keep your copies of them: older backups need them.',
    );
  });
