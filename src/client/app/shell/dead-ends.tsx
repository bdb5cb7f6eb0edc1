import { Link } from 'react-router';
import { Button } from '../../ui/button.tsx';
import { Page } from '../../ui/page.tsx';

export function NotFound() {
  return (
    <Page width="narrow" title="There is no such page" lead="The link may be incomplete or out of date.">
      <div className="row">
        <Link className="button primary" to="/">
          Go to your wallets
        </Link>
      </div>
    </Page>
  );
}

export function Crashed() {
  return (
    <Page
      width="narrow"
      title="This page could not be shown"
      lead="The connection may have dropped, or Tercet may have been updated. If you were sending a payment, look at the wallet’s activity before you send it again."
    >
      <div className="row">
        <Button kind="primary" onClick={() => location.reload()}>
          Reload the page
        </Button>
      </div>
    </Page>
  );
}
