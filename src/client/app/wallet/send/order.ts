/** The send form as it was typed, kept so that going back from the review loses nothing. */
export interface TypedOrder {
  recipient: string;
  amount: string;
  everything: boolean;
  speed: 'fast' | 'normal' | 'slow' | 'custom';
  customRate: string;
}

export const BLANK_ORDER: TypedOrder = {
  recipient: '',
  amount: '',
  everything: false,
  speed: 'normal',
  customRate: '',
};
