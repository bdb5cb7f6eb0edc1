import { useState, useSyncExternalStore } from 'react';
import { attempt } from '../../core/attempt.ts';
import { MAX_SECRET_BYTES, readSecret, type Secret } from '../../core/recovery/secret.ts';
import { needsPassword } from '../../core/recovery/unlock.ts';
import { textOf } from '../../core/text.ts';
import { PasswordField } from '../ui/field.tsx';
import { FileField } from '../ui/file-field.tsx';
import { Form } from '../ui/form.tsx';
import { Notice } from '../ui/notice.tsx';
import type { ReportProgress } from '../ui/progress.tsx';
import { TextBox } from '../ui/text-box.tsx';

interface Props {
  submit: string;
  hint: string;
  onSecret: (secret: Secret, passwords: string[], report: ReportProgress) => Promise<void>;
}

/** Takes one key of any kind, with its password if it has one, and then empties itself. */
export function SecretForm({ submit, hint, onSecret }: Props) {
  const [text, setText] = useState('');
  const [password, setPassword] = useState('');
  const secret = attempt(() => readSecret(text));

  async function take(report: ReportProgress) {
    await onSecret(readSecret(text), password ? [password] : [], report);
    setText('');
    setPassword('');
  }

  return (
    <Form submit={submit} working="Unlocking the key…" onSubmit={take}>
      <TextBox label="Key" value={text} onChange={setText} hint={hint} />
      {secret && needsPassword(secret) && (
        <PasswordField
          label="Password or passphrase"
          autoComplete="off"
          value={password}
          onChange={setPassword}
          hint="For sheet 1, the owner’s password. For an heir’s sheet, the ten words printed on it."
        />
      )}
      <details>
        <summary>The key is in a file</summary>
        <FileField label="Key file" maxBytes={MAX_SECRET_BYTES} onFile={(bytes) => setText(textOf(bytes))} />
      </details>
    </Form>
  );
}

function watchNetwork(listener: () => void) {
  const watching = new AbortController();
  for (const event of ['online', 'offline']) addEventListener(event, listener, { signal: watching.signal });
  return () => watching.abort();
}

export function OnlineWarning() {
  if (!useSyncExternalStore(watchNetwork, () => navigator.onLine)) return null;
  return (
    <Notice tone="warning" title="This computer seems to be online">
      <p>Turn off its Wi-Fi and unplug its network cable before you type a key.</p>
    </Notice>
  );
}
