import type { ReactNode } from 'react';
import type { WalletFile } from '../../../core/wallet-file.ts';
import { Logo } from '../logo.tsx';
import { NumberedList } from '../numbered-list.tsx';
import { QrCode } from '../qr-code.tsx';
import './sheets.css';

/** What both sheets carry. */
export interface Keycard {
  file: WalletFile;
  serviceUrl: string;
  firstAddress: string;
  /** Without it, the sheet has a line to write it on. */
  recoveryPageSha256?: string;
}

function Block({ title, qr, children }: { title: string; qr: string; children: ReactNode }) {
  return (
    <section className="sheet-block">
      <div>
        <h2>{title}</h2>
        {children}
      </div>
      <QrCode text={qr} label={`QR code: ${title}`} />
    </section>
  );
}

interface SheetProps {
  card: Keycard;
  title: string;
  keeping: string;
  children: ReactNode;
}

function Sheet({ card, title, keeping, children }: SheetProps) {
  const { name, network, descriptor } = card.file;
  return (
    <article className="sheet">
      <header>
        <div className="row spread">
          <h1>{title}</h1>
          <Logo />
        </div>
        <p>
          <span>
            Wallet: <strong>{name}</strong>
          </span>{' '}
          <span>
            Network: <strong>{network}</strong>
            {network !== 'mainnet' && ' (coins have no value)'}
          </span>{' '}
          <span>
            Service: <strong>{card.serviceUrl}</strong>
          </span>
        </p>
      </header>
      <p className="sheet-keeping">{keeping}</p>
      {children}
      <Block title="Wallet descriptor" qr={descriptor}>
        <p>The three public keys. It finds the coins and cannot spend them. Every recovery needs it.</p>
        <code>{descriptor}</code>
        <h2>First address</h2>
        <code>{card.firstAddress}</code>
      </Block>
      <section>
        <h2>How to recover the money</h2>
        <p>
          Any two of the wallet’s three keys can spend: user key, backup key and the service’s key. Without
          the password, the two that remain are sheet 2 and the service.
        </p>
        <ol className="sheet-steps">
          <li>If the service is running and you have your password, log in and withdraw as usual.</li>
          <li>If the service is gone, gather both sheets and the password, at a computer that you trust.</li>
          <li>
            Give the descriptor to Tercet’s recovery tool, or to another wallet that reads descriptors. Check
            that it shows the first address above.
          </li>
          <li>Add the user key (sheet 1, with the password) and the backup words (sheet 2).</li>
          <li>Send everything to a new wallet that you control.</li>
        </ol>
      </section>
      <footer>
        <h2>SHA-256 of the recovery page</h2>
        {card.recoveryPageSha256 ? <code>{card.recoveryPageSha256}</code> : <div className="sheet-blank" />}
      </footer>
    </article>
  );
}

export function UserKeySheet({ card }: { card: Keycard }) {
  const key = card.file.encryptedUserKey;
  return (
    <Sheet
      card={card}
      title="Keycard sheet 1: user key"
      keeping="Keep this sheet apart from sheet 2, and from whoever runs the service. Do not write your password on it."
    >
      {key && (
        <Block title="Encrypted user key" qr={key}>
          <p>It opens with the password that the account had when this sheet was printed.</p>
          <code>{key}</code>
          <p>
            For a technical helper: this is BIP38. The private key inside, with the chain code of the
            descriptor’s first public key, makes that key’s xprv.
          </p>
        </Block>
      )}
    </Sheet>
  );
}

export function BackupKeySheet({ card, words }: { card: Keycard; words: readonly string[] }) {
  return (
    <Sheet
      card={card}
      title="Keycard sheet 2: backup key"
      keeping="Keep this sheet apart from sheet 1, and from whoever runs the service. It is the only copy of these words. Never photograph it, and never type the words into a website."
    >
      <Block title="Backup words" qr={words.join(' ')}>
        <p>24 BIP39 words with no passphrase, for the descriptor’s second key.</p>
        <NumberedList items={words} label="Backup words" />
      </Block>
    </Sheet>
  );
}
