import type { Scope } from '../../core/api/route.ts';
import type { Context } from '../context.ts';
import type { Db } from '../infra/database.ts';

export interface TokenRow {
  id: string;
  account_id: string;
  wallet_id: string;
  name: string;
  token_hash: Buffer;
  scopes: Scope[];
  daily_limit: string | null;
  allow_list: string[] | null;
  allowed_ips: string[] | null;
  created_at: Date;
  expires_at: Date;
  last_used_at: Date | null;
  revoked_at: Date | null;
}

export const tokens = (db: Db) => db<TokenRow>('tokens');

export const liveTokens = (ctx: Context, db: Db) =>
  tokens(db).whereNull('revoked_at').where('expires_at', '>', ctx.clock.now());
