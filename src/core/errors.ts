/** A refusal whose message is fit to show and whose `code` is stable. It never carries a secret. */
export class TercetError extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** JSON values only: they become members of the API's problem document. */
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
    this.name = 'TercetError';
  }
}
