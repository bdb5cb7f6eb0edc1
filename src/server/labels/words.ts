// Folded here and not by Postgres, whose idea of letters and case depends on the database's locale.

const WRITTEN_WITHOUT_SPACES = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;

/** Lower-case runs of letters or of digits, without accents. They hold nothing that a tsquery reads as syntax. */
export const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(WRITTEN_WITHOUT_SPACES, ' $& ')
    .match(/\p{L}{1,100}|\p{N}{1,100}/gu) ?? [];
