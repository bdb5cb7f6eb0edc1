// The operator's commands. Each loads its code when it runs, so that the others start quickly.
import { Argument, Command } from 'commander';

const chores = () => import('./chores.ts');
const keys = () => import('./master-key.ts');
const backups = () => import('./backups.ts');

const init = new Command('init')
  .description('Ask for the settings, make a master key, and write both into this folder')
  .option('--compose', 'for docker-compose.yml, which brings its own Postgres and proxy')
  .action(async (options: { compose?: true }) => (await import('./init.ts')).init(options));

const doctor = new Command('doctor')
  .description('Check settings, database, key, backups, chain, clock and mail, and say how to fix each')
  .option('--mail-to <address>', 'also send a test mail')
  .action(async (options: { mailTo?: string }) => (await import('./doctor.ts')).doctor(options));

const migrate = new Command('migrate')
  .description('Apply pending database migrations, as serve does when it starts')
  .action(async () => (await chores()).applyMigrations());

const signUp = new Command('sign-up')
  .description('Show or set who may open an account')
  .addArgument(new Argument('[mode]').choices(['open', 'invitation', 'closed']))
  .action(async (mode?: 'open' | 'invitation' | 'closed') => (await chores()).setSignUp(mode));

const invite = new Command('invite')
  .description('Mail someone an invitation to open an account')
  .argument('<email>')
  .action(async (email: string) => (await chores()).sendInvitation(email));

const signing = new Command('signing')
  .description('Show whether the service signs, or stop or resume it on every instance')
  .addArgument(new Argument('[change]').choices(['stop', 'resume']))
  .action(async (change?: 'stop' | 'resume') => (await chores()).setSigning(change));

const masterKey = new Command('master-key').description('Change the master key while the service runs');
masterKey
  .command('add')
  .description('Step 1: make a new key and add it to the key file')
  .action(async () => (await keys()).addKey());
masterKey
  .command('rotate')
  .description('Step 2, once every instance can read the new key: move every secret to it')
  .action(async () => (await keys()).rotate());

const backup = new Command('backup')
  .description('Dump the database while the service runs. The master key is not in the dump')
  .argument('<file>', 'a new file, or - for standard output')
  .action(async (file: string) => (await backups()).backup(file));

const restore = new Command('restore')
  .description('Load a dump into an empty database, and end whatever it could revive')
  .argument('[file]', 'the dump, or - for standard input')
  .option('--in-place', 'load nothing: the database has been brought back by other means')
  .option('--skip <number>', 'receiving addresses to pass over in each wallet', '100')
  .action(async (file: string | undefined, options: { inPlace?: true; skip: string }) =>
    (await backups()).restore(file, options),
  );

export const operatorCommands = [init, doctor, migrate, backup, restore, signUp, invite, signing, masterKey];
