declare module 'bitcore-lib' {
  interface Interpreter {
    errstr: string;
    verify(
      scriptSig: unknown,
      script: unknown,
      transaction: unknown,
      index: number,
      flags: number,
      witness: Buffer[],
      satoshis: number,
    ): boolean;
  }
  const bitcore: {
    Transaction: new (hex: string) => unknown;
    Script: {
      fromBuffer(bytes: Buffer): unknown;
      Interpreter: (new () => Interpreter) & Record<`SCRIPT_VERIFY_${string}`, number>;
    };
  };
  export default bitcore;
}
