import type { Unit } from '../../../../core/amounts.ts';
import {
  batchText,
  MAX_BATCH_BYTES,
  readBatch,
  type Batch,
  type BatchProblem,
} from '../../../../core/batch/read.ts';
import { TercetError } from '../../../../core/errors.ts';
import type { NetworkName } from '../../../../core/names.ts';
import { Amount } from '../../../ui/amount.tsx';
import { FileField } from '../../../ui/file-field.tsx';
import { Notice } from '../../../ui/notice.tsx';
import { Segments } from '../../../ui/segments.tsx';
import { TextBox } from '../../../ui/text-box.tsx';
import { UNIT_NAMES } from '../../../ui/unit.ts';
import { counted, totalOf } from './lists.tsx';
import type { TypedOrder } from './order.ts';

type ReadList = { batch: Batch; error?: undefined } | { error: TercetError };

export function readList(text: string, network: NetworkName, unit: Unit): ReadList {
  try {
    return { batch: readBatch(text, { network, unit }) };
  } catch (error) {
    if (error instanceof TercetError) return { error };
    throw error;
  }
}

interface Props {
  order: TypedOrder;
  list: ReadList;
  onChange: (part: Partial<TypedOrder>) => void;
}

/** A file's text goes into the box, where a faulty row can be corrected. */
export function BatchFields({ order, list, onChange }: Props) {
  return (
    <>
      <FileField
        label="CSV file"
        hint="From any spreadsheet: a column of addresses and one of amounts, up to 1,000 rows."
        maxBytes={MAX_BATCH_BYTES}
        onFile={(bytes) => onChange({ list: batchText(bytes) })}
      />
      <TextBox
        label="Recipients"
        rows={6}
        wrap="off"
        value={order.list}
        onChange={(text) => onChange({ list: text })}
        hint="Or type or paste them here: an address and an amount on each line."
      />
      <div className="row spread">
        <span className="small muted">Amounts that name no unit are in</span>
        <Segments
          legend="Unit of the list"
          labels={UNIT_NAMES}
          value={order.listUnit}
          onChange={(listUnit) => onChange({ listUnit })}
        />
      </div>
      {list.error ? (
        order.list.trim() !== '' && <Problems error={list.error} />
      ) : (
        <Tally batch={list.batch} chosen={order.listUnit} />
      )}
    </>
  );
}

function Problems({ error }: { error: TercetError }) {
  const { problems, count = 0 } = error.details as { problems?: BatchProblem[]; count?: number };
  return (
    <Notice tone="warning" title={problems ? `${counted(count, 'row')} to correct` : undefined}>
      {problems?.map(({ row, message }) => (
        <p key={row}>
          Row {row}: {message}
        </p>
      )) ?? <p>{error.message}</p>}
    </Notice>
  );
}

function Tally({ batch: { recipients, unit }, chosen }: { batch: Batch; chosen: Unit }) {
  const firstRows = new Map(recipients.toReversed().map(({ address, row }) => [address, row]));
  const repeats = recipients.filter(({ address, row }) => firstRows.get(address) !== row);
  const [repeat] = repeats;
  return (
    <Notice tone={repeat ? 'warning' : 'info'}>
      <p>
        <strong>
          {counted(recipients.length, 'recipient')}, <Amount sats={totalOf(recipients)} /> in all.
        </strong>{' '}
        {unit !== chosen && `The header says that the amounts are in ${UNIT_NAMES[unit]}.`}
      </p>
      {repeat && (
        <p>
          Row {repeat.row} pays the same address as row {firstRows.get(repeat.address)}.{' '}
          {repeats.length > 1 && `In all, ${repeats.length} rows repeat an address. `}Every row will be paid.
        </p>
      )}
    </Notice>
  );
}
