import { spawnSync } from 'node:child_process';
import { compare, interleave } from '../bench/compare.js';

test('contenders take turns, and each gets the median of the nine rounds after its first', async () => {
  const turns = [];
  const contender = (name, values) => () => (turns.push(name), values.shift());
  const medians = await interleave({
    ours: contender('a', [1000, 9, 1, 80, 2, 7, 3, 6, 4, 5]),
    peer: contender('b', [0, 10, 10, 10, 10, 20, 100, 100, 100, 100]),
  });
  expect(turns.join('')).toBe('ab'.repeat(10));
  expect(medians).toEqual({ ours: 5, peer: 20 });
});

test('a ratio above 1 means that we are ahead, for times and for rates', () => {
  expect(compare({ ours: 5, slow: 20 }, 'ms')).toEqual([
    { peer: 'slow', ours: 5, theirs: 20, unit: 'ms', ratio: 4 },
  ]);
  expect(compare({ ours: 5, fast: 20 }, '/s', { higherIsBetter: true })[0].ratio).toBe(0.25);
});

test('an unknown benchmark is refused with the names that there are', () => {
  const { status, stderr } = spawnSync(process.execPath, ['bench/run.js', 'nothing'], { encoding: 'utf8' });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^There is no benchmark "nothing"\. There are: .*unlock.*\.\n$/);
});
