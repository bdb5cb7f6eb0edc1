import { useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { Form } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';

interface Props {
  positions: readonly number[];
  onAnswers: (answers: string[]) => Promise<void>;
  onBack: () => void;
}

export function ProveWords({ positions, onAnswers, onBack }: Props) {
  const [answers, setAnswers] = useState(() => positions.map(() => ''));
  return (
    <Card>
      <Form
        submit="Finish wallet"
        onSubmit={() => onAnswers(answers)}
        secondary={<Button onClick={onBack}>Back to the keycard</Button>}
      >
        <div className="columns short">
          {positions.map((position, index) => (
            <Field
              key={position}
              label={`Word ${position}`}
              className="mono"
              value={answers[index]!}
              onChange={(word) => setAnswers(answers.with(index, word))}
            />
          ))}
        </div>
      </Form>
    </Card>
  );
}
