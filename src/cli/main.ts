#!/usr/bin/env node
import { Command } from 'commander';
import { operatorCommands } from './operator/commands.ts';
import { practiceCommand } from './practice.ts';
import { recoverCommand } from './recover/index.ts';
import { serveCommand } from './serve.ts';
import { walletCommand } from './wallet/index.ts';

const program = new Command('tercet')
  .description('A self-hosted 2-of-3 multisig Bitcoin wallet')
  .addCommand(practiceCommand)
  .addCommand(serveCommand)
  .addCommand(recoverCommand)
  .addCommand(walletCommand);
for (const command of operatorCommands) program.addCommand(command.helpGroup('For operators:'));

try {
  await program.parseAsync();
} catch (error) {
  const { message, code } = error as NodeJS.ErrnoException;
  process.stderr.write(`tercet: ${message || code}\n`);
  process.exit(1);
}
