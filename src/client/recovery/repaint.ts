/** Lets the browser show progress before or between stretches of heavy work. */
export const repaint = () => new Promise<void>((resolve) => setTimeout(resolve, 20));
