declare module 'bip38' {
  type OnProgress = (fraction: number) => void;
  const bip38: {
    verify(text: string): boolean;
    encryptAsync(
      key: Uint8Array,
      compressed: boolean,
      password: string,
      onProgress?: OnProgress,
    ): Promise<string>;
    decryptAsync(
      text: string,
      password: string,
      onProgress?: OnProgress,
    ): Promise<{ privateKey: Uint8Array; compressed: boolean }>;
  };
  export default bip38;
}
