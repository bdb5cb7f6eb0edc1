const shared = {
  transform: { '\\.tsx?$': ['@swc/jest', { jsc: { target: 'es2022' } }] },
  extensionsToTreatAsEsm: ['.ts', '.tsx'],
  modulePathIgnorePatterns: ['<rootDir>/.cache', '<rootDir>/dist'],
  // The build makes the same swap: see scripts/build/settings.js.
  moduleNameMapper: { '^scryptsy$': '<rootDir>/test/core/crypto/scryptsy.cjs' },
};

export default {
  testTimeout: 120_000,
  workerIdleMemoryLimit: '2GB',
  projects: [
    {
      ...shared,
      displayName: 'quick',
      testMatch: ['<rootDir>/test/**/*.test.js'],
      testPathIgnorePatterns: ['<rootDir>/test/full/'],
    },
    { ...shared, displayName: 'full', testMatch: ['<rootDir>/test/full/**/*.test.js'] },
  ],
};
