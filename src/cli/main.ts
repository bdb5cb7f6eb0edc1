#!/usr/bin/env node
import { Command } from 'commander';
import { practiceCommand } from './practice.ts';
import { serveCommand } from './serve.ts';

const program = new Command('tercet')
  .description('A self-hosted 2-of-3 multisig Bitcoin wallet')
  .addCommand(practiceCommand)
  .addCommand(serveCommand);

try {
  await program.parseAsync();
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  process.stderr.write(`tercet: ${message || code}\n`);
  process.exit(1);
}
