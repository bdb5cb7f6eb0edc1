const mayImport = {
  cli: ['practice', 'server', 'sdk', 'electrum', 'core'],
  client: ['sdk', 'core'],
  practice: ['server', 'core'],
  server: ['electrum', 'core'],
  sdk: ['core'],
  electrum: ['core'],
  core: [],
};

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

export default {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    ...Object.entries(mayImport).map(([layer, below]) =>
      forbid(
        `${layer}-imports-downwards`,
        { path: `^src/${layer}/` },
        { path: '^src/', pathNot: `^src/(${[layer, ...below].join('|')})/` },
      ),
    ),
    forbid(
      'core-does-no-io',
      { path: '^src/core/' },
      { path: '^(node:)?(fs|net|tls|https?|dgram|child_process)(/|$)|node_modules/(express|knex|pg)/' },
    ),
    forbid(
      'only-the-signer-sees-service-keys',
      { pathNot: '^src/server/signer/' },
      { path: '^src/server/signer/service-keys' },
    ),
    forbid(
      'recovery-page-needs-no-service',
      { path: '^src/client/(recovery|ui)/' },
      { path: '^src/client/app/' },
    ),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
