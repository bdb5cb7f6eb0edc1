// Speeding up and taking back a payment, both by replacing it.
import { useQuery } from '@tanstack/react-query';
import { Link, useLocation, useParams } from 'react-router';
import { toSatPerKvb } from '../../../../core/amounts.ts';
import { listWithdrawals, type WithdrawalSummary } from '../../../../core/api/withdrawals.ts';
import { derive } from '../../../../core/descriptor.ts';
import { CHANGE } from '../../../../core/names.ts';
import { leastReplacementFee, rateReaching } from '../../../../core/tx/fee-bump.ts';
import { signedVsize } from '../../../../core/tx/rules.ts';
import type { Payment } from '../../../../sdk/payment.ts';
import type { Wallet } from '../../../../sdk/wallet.ts';
import { Amount } from '../../../ui/amount.tsx';
import { Fact } from '../../../ui/facts.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Card } from '../../../ui/page.tsx';
import { Empty } from '../../../ui/states.tsx';
import { Loaded } from '../../parts/loaded.tsx';
import { tercet } from '../../service.ts';
import { ChildStep } from './cpfp.tsx';
import { Recipients } from './lists.tsx';
import { sendPath } from './paths.ts';
import { RateStep } from './rate-step.tsx';

interface Props {
  wallet: Wallet;
  /** Whether the replacement still pays the recipients. */
  pays: boolean;
}

const isSent = ({ status }: Pick<WithdrawalSummary, 'status'>) =>
  status === 'signed' || status === 'broadcast';

/** The payment, and the unconfirmed ones that its coins came from or that its change went to. */
async function readFamily(wallet: Wallet, id: string) {
  const [original, { items }] = await Promise.all([
    wallet.openPayment(id),
    tercet.call(listWithdrawals, { params: { id: wallet.id }, query: { status: 'open', limit: 500 } }),
  ]);
  const spends = (coins: { txid: string }[], parent?: string) => coins.some(({ txid }) => txid === parent);
  const sent = items.filter(isSent);
  return {
    original,
    hasChildren: sent.some(({ coins }) => spends(coins, original.withdrawal.txid)),
    parent: sent.find(({ txid }) => spends(original.review.coins, txid)),
  };
}

export function Replace({ wallet, pays }: Props) {
  const id = useParams().id!;
  const visit = useLocation().key;
  // Read once for each visit: signing the replacement changes the original, and must not change this screen.
  const query = useQuery({
    queryKey: ['replace', id, visit],
    queryFn: () => readFamily(wallet, id),
    staleTime: 'static',
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {({ original, hasChildren, parent }) => {
        const { status, replacedBy, txid } = original.withdrawal;
        const tooLate = (why: string) => <TooLate walletId={wallet.id} why={why} />;
        if (!isSent(original.withdrawal)) return tooLate(`It is ${status}.`);
        if (replacedBy) return tooLate('It has a replacement already, which you will find in the activity.');
        if (hasChildren && !pays)
          return tooLate('A later payment spends its change, and would be undone with it.');
        if (hasChildren) return <ChildStep key={visit} wallet={wallet} txid={txid!} />;
        return (
          <ReplaceStep key={visit} wallet={wallet} pays={pays} original={original} parentId={parent?.id} />
        );
      }}
    </Loaded>
  );
}

function TooLate({ walletId, why }: { walletId: string; why: string }) {
  const back = <Link to={`/wallets/${walletId}`}>Back to the activity</Link>;
  return (
    <Card>
      <Empty icon="info" title="This payment cannot be replaced" action={back}>
        {why}
      </Empty>
    </Card>
  );
}

function ReplaceStep({ wallet, pays, original, parentId }: Props & { original: Payment; parentId?: string }) {
  const { descriptor } = wallet;
  const { review } = original;
  const vsize = pays
    ? review.vsize
    : signedVsize(descriptor.scriptType, [derive(descriptor, CHANGE, 0)])(review.coins.length);
  return (
    <RateStep
      wallet={wallet}
      title={pays ? 'Speed up this payment' : 'Take back this payment'}
      noun={pays ? 'speed-up' : 'take-back'}
      speed="fast"
      leastRate={(floor) => rateReaching(leastReplacementFee(review, vsize, toSatPerKvb(floor)), vsize)}
      draft={(order) => (pays ? wallet.speedUp(original, order) : wallet.takeBack(original, order))}
      facts={({ fee }) => (
        <Fact label="More than the first fee">
          <Amount sats={fee - review.fee} />
        </Fact>
      )}
      aside={pays ? <AboutSpeedUp /> : <AboutTakeBack />}
    >
      <Recipients recipients={review.recipients} />
      <p className="muted">
        Its fee is <Amount sats={review.fee} />, or {review.feeRate} sat/vB.
      </p>
      {pays && parentId && (
        <Notice tone="warning" title="It cannot confirm before an earlier payment does">
          <p>
            It spends that payment’s change.{' '}
            <Link to={sendPath(wallet.id, 'speed-up', parentId)}>Speed up the earlier one</Link> to lift both.
          </p>
        </Notice>
      )}
    </RateStep>
  );
}

const AboutSpeedUp = () => (
  <>
    <h2>Nobody is paid twice</h2>
    <p>The faster version spends the same coins, so only one of the two can confirm.</p>
    <h2>What it costs</h2>
    <p>
      Only the added fee, which comes out of your change or another coin, and counts towards your daily limit.
    </p>
  </>
);

const AboutTakeBack = () => (
  <>
    <h2>It is a race</h2>
    <p>
      This sends the same coins back to you, for a higher fee. If the payment gets into a block first, it
      stands, and the take-back costs nothing.
    </p>
    <h2>Before you pay again</h2>
    <p>Wait until the take-back is confirmed.</p>
  </>
);
