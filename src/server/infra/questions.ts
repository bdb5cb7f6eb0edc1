// A round trip to Postgres costs more than a look-up by index, so look-ups that are needed together share one.
import type { Knex } from 'knex';
import type { Db } from './database.ts';
import { prepared } from './prepared.ts';

export interface Question<Answer> {
  /** Gives exactly one row, and keeps to the rules of `prepared`. */
  sql: string;
  values?: Knex.ValueDict;
  answer(row: never): Answer;
}

/** One statement, and so one snapshot. The questions share one set of names for columns and for values. */
export async function ask<Answers extends unknown[]>(
  db: Db,
  ...questions: { [At in keyof Answers]: Question<Answers[At]> }
): Promise<Answers> {
  const tables = questions.map(({ sql }, at) => `(${sql}) q${at}`);
  const values = Object.assign({}, ...questions.map(({ values }) => values)) as Knex.ValueDict;
  const [row] = await prepared<never>(db, `select * from ${tables.join(', ')}`, values);
  return questions.map((question) => question.answer(row!)) as Answers;
}
