import { getChain } from '../../../../core/api/ledger.ts';
import { parseRecipient } from '../../../../core/recipients.ts';
import type { Payment } from '../../../../sdk/payment.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { Amount, AmountField, amountText, readAmount } from '../../../ui/amount.tsx';
import { Field } from '../../../ui/field.tsx';
import { Form } from '../../../ui/form.tsx';
import { Card } from '../../../ui/page.tsx';
import { parsed } from '../../../ui/parsed.ts';
import { Time } from '../../../ui/time.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { PracticePayee } from '../../practice/fill-ins.tsx';
import { useApi } from '../../service.ts';
import { OpenPayments } from '../open-payments.tsx';
import { useWallet } from '../use-wallet.ts';
import { FeeChoice, feeRateOf } from './fee-choice.tsx';
import type { TypedOrder } from './order.ts';
import { Refusal } from './refusal.tsx';

interface Props {
  wallet: Wallet;
  order: TypedOrder;
  onChange: (order: TypedOrder) => void;
  onDrafted: (payment: Payment) => void;
}

export function Compose({ wallet, order, onChange, onDrafted }: Props) {
  const chain = useApi(getChain, {});
  const { balance } = useWallet();
  const change = (part: Partial<TypedOrder>) => onChange({ ...order, ...part });
  const readRecipient = (text: string) => parseRecipient(text, wallet.descriptor.network);

  /** A payment link fills in both fields, so that each then says just what will be paid. */
  function changeRecipient(recipient: string) {
    const { value } = parsed(recipient, readRecipient);
    const pasted = recipient.length > order.recipient.length + 1;
    if (value?.amount === undefined) change({ recipient });
    else
      change({
        recipient: pasted ? value.address : recipient,
        amount: amountText(value.amount),
        everything: false,
      });
  }

  async function draft(feeRate: number) {
    const amount = order.everything ? 'all' : readAmount(order.amount);
    const { address } = readRecipient(order.recipient);
    onDrafted(await wallet.draft({ recipients: [{ address, amount }], feeRate }));
  }

  return (
    <>
      <OpenPayments />
      <div className="with-aside">
        <Card title="Send bitcoin">
          <Loaded query={chain}>
            {(chain) => (
              <Form
                submit="Review payment"
                onSubmit={() => draft(feeRateOf(order, chain))}
                showError={(error) => <Refusal error={error} />}
              >
                <Field
                  label="Pay to"
                  className="mono"
                  autoFocus
                  value={order.recipient}
                  onChange={changeRecipient}
                  problem={parsed(order.recipient, readRecipient).problem}
                  hint="Paste a Bitcoin address or a bitcoin: payment link."
                />
                <PracticePayee onFill={changeRecipient} />
                <div className="stack tight">
                  <AmountField
                    label="Amount"
                    disabled={order.everything}
                    placeholder={order.everything ? 'All that is ready to spend, less the fee' : undefined}
                    value={order.everything ? '' : order.amount}
                    onChange={(amount) => change({ amount })}
                    hint={
                      <>
                        <Amount sats={balance.spendable} /> is ready to spend.
                      </>
                    }
                  />
                  <label className="checkbox">
                    <input
                      type="checkbox"
                      checked={order.everything}
                      onChange={(event) => change({ everything: event.target.checked })}
                    />
                    Send everything
                  </label>
                </div>
                <FeeChoice chain={chain} fee={order} onChange={change} />
              </Form>
            )}
          </Loaded>
        </Card>
        <Guidance />
      </div>
    </>
  );
}

function Guidance() {
  const { policy, allowance } = useWallet();
  return (
    <div className="aside stack tight">
      <h2>Your daily limit</h2>
      <p>
        <Amount sats={allowance.remaining} /> of <Amount sats={policy.dailyLimit} /> is left, for payments and
        their fees.{' '}
        {allowance.nextFreeAt && (
          <>
            More is free from <Time at={allowance.nextFreeAt} />.
          </>
        )}
      </p>
      <h2>What happens next</h2>
      <p>You see the exact fee, then give your code and your password. Nothing is sent before that.</p>
    </div>
  );
}
