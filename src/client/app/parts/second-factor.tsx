import { useState, type ComponentProps } from 'react';
import type { SecondFactor } from '../../../sdk/api.ts';
import { Field } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import type { ReportProgress } from '../../ui/progress.tsx';
import { PracticeCode } from '../practice/fill-ins.tsx';

interface Props extends Omit<ComponentProps<typeof Form>, 'onSubmit' | 'children'> {
  /** Whose factor is asked for. */
  email: string;
  onProof: (factor: SecondFactor, report: ReportProgress) => unknown;
  /** Leave the focus where it is, when there is something to read first. */
  patient?: boolean;
}

/** The one way in which the app asks for a second factor. */
export function SecondFactorPrompt({ email, onProof, patient, ...form }: Props) {
  const [text, setText] = useState('');
  const otp = text.replace(/[\s-]/g, '');
  return (
    <Form {...form} onSubmit={(report) => onProof({ otp }, report)}>
      <Field
        label="Authenticator code"
        className="code"
        inputMode="numeric"
        autoComplete="one-time-code"
        autoFocus={!patient}
        value={text}
        onChange={setText}
        problem={text && !/^\d{6}$/.test(otp) ? 'The code has 6 digits.' : undefined}
        hint="The 6 digits that your authenticator app shows now. Each code works once."
      />
      <PracticeCode email={email} onFill={setText} />
    </Form>
  );
}
