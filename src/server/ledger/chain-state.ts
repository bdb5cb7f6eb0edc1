import type { Db } from '../infra/database.ts';
import { select } from './rows.ts';

export interface FeeEstimate {
  blocks: number;
  satPerKvb: number;
}

export interface ChainState {
  height: number | null;
  connected: boolean;
  /** When the ledger was last known to match the chain. */
  syncedAt: Date | null;
  minSatPerKvb: number;
  estimates: FeeEstimate[];
}

export const TIP_HEIGHT = '(select max(height) from ledger_blocks)';

export async function chainState(db: Db): Promise<ChainState> {
  const [state] = await select<ChainState>(
    db,
    `select ${TIP_HEIGHT} as height, connected and lease_until > clock_timestamp() as connected,
       synced_at as "syncedAt", min_sat_per_kvb as "minSatPerKvb", estimates
     from ledger_state`,
  );
  return state!;
}
