/** The longest wait for one condition. Generous, since the page is unoptimised and the cores may be few and busy. */
export const WAIT_MS = 30_000;
