import { useEffect } from 'react';

/** Asks before a link, a reload or closing the tab drops what cannot be shown again. */
export function useLeaveWarning(loss: string) {
  useEffect(() => {
    const stop = new AbortController();
    const options = { capture: true, signal: stop.signal };
    const askAtLink = (event: MouseEvent) => {
      const leaving = event.target instanceof Element && event.target.closest('a[href^="/"]');
      if (leaving && !confirm(`${loss} Leave this page?`)) event.preventDefault();
    };
    addEventListener('click', askAtLink, options);
    addEventListener('beforeunload', (event) => event.preventDefault(), options);
    return () => stop.abort();
  }, [loss]);
}
