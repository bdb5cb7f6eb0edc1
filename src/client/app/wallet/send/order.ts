import type { Unit } from '../../../../core/amounts.ts';

export interface Fee {
  speed: 'fast' | 'normal' | 'slow' | 'custom';
  customRate: string;
}

/** The send form as it was typed, kept so that going back from the review loses nothing. */
export interface TypedOrder extends Fee {
  payees: 'one' | 'many';
  recipient: string;
  amount: string;
  everything: boolean;
  list: string;
  listUnit: Unit;
  label: string;
}

export const blankOrder = (listUnit: Unit): TypedOrder => ({
  payees: 'one',
  recipient: '',
  amount: '',
  everything: false,
  list: '',
  listUnit,
  label: '',
  speed: 'normal',
  customRate: '',
});
