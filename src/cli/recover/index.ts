import { Command } from 'commander';

export const recoverCommand = new Command('recover');
