// Prints one classic script that holds an entry and all that it imports, with its exports on a global:
// node scripts/build/script.js ENTRY GLOBAL
import { build } from 'vite';
import { forBrowser } from './settings.js';

const [entry, name] = process.argv.slice(2);
const [{ output }] = await build(
  forBrowser({ build: { write: false, lib: { entry, name, formats: ['iife'] } } }),
);
process.stdout.write(output[0].code);
