import { useState } from 'react';
import { NETWORK_NAMES, type NetworkName } from '../../core/names.ts';
import { MAX_WALLET_BYTES, readWallet, type Wallet } from '../../core/recovery/wallet.ts';
import { textOf } from '../../core/text.ts';
import { Button } from '../ui/button.tsx';
import { Choices } from '../ui/choices.tsx';
import { FileField } from '../ui/file-field.tsx';
import { Form } from '../ui/form.tsx';
import { hasCode } from '../ui/notice.tsx';
import { Card, Page } from '../ui/page.tsx';
import { TextBox } from '../ui/text-box.tsx';

const TEST_NETWORKS = NETWORK_NAMES.filter((name) => name !== 'mainnet');

export function OpenWallet({
  onOpen,
  onPaperKey,
}: {
  onOpen: (wallet: Wallet) => void;
  onPaperKey: () => void;
}) {
  const [text, setText] = useState('');
  const [network, setNetwork] = useState<NetworkName>();

  function open(input: string) {
    try {
      onOpen(readWallet(input, network));
    } catch (error) {
      if (!hasCode(error, 'network_needed')) throw error;
      setText(input);
      setNetwork('testnet');
    }
  }

  function edit(typed: string) {
    setText(typed);
    setNetwork(undefined);
  }

  return (
    <Page
      title="Recover a wallet"
      lead="This page spends from a Tercet wallet without its service. It needs no network, sends nothing, and keeps nothing once it is closed."
    >
      <Card title="Which wallet?" lead="Give its file, or what is printed on any sheet of its keycard.">
        <FileField
          label="Wallet file"
          hint="Its name starts with tercet- and ends in .json."
          maxBytes={MAX_WALLET_BYTES}
          onFile={(bytes) => open(textOf(bytes))}
        />
        <hr />
        <Form submit="Open the wallet" onSubmit={() => open(text)}>
          <TextBox
            label="Wallet descriptor"
            value={text}
            onChange={edit}
            hint="The long text that starts with sh( or wsh(. Spaces and line breaks do not matter, and a slip is caught."
          />
          {network && (
            <Choices
              legend="This is a test wallet. Which network does its keycard name?"
              options={TEST_NETWORKS.map((value) => ({ value, label: value }))}
              value={network}
              onChange={setNetwork}
            />
          )}
        </Form>
      </Card>
      <div className="row">
        <Button kind="quiet" small onClick={onPaperKey}>
          Find a paper key’s public key
        </Button>
      </div>
    </Page>
  );
}
