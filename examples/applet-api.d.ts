/** What the script of an applet can call. Each promise is rejected, with the reason, if the page refuses. */
interface AppletAPI {
  getAppletSlug(): string;
  getSessionId(): string | null;
  /** The params of the link, without `applet`. */
  getAppletUrlParams(): Record<string, string>;
  /** An empty value removes the param. */
  updateAppletUrlParam(name: string, value: string | null): Promise<void>;
  /** Calls back at once, and when another link changes the params. The result stops it. */
  onUrlParamsChange(listener: (params: Record<string, string>) => void): () => void;
  /** Merges fields into the state, which this browser keeps for each chat. */
  setAppletState(fields: Record<string, unknown>): Promise<void>;
  /** Calls back at once, and when another tab changes the state. The result stops it. */
  onStateUpdate(listener: (state: Record<string, unknown>) => void): () => void;
  /** Shows the text to the person, and sends it as their message if they agree. */
  sendAgentMessage(text: string): Promise<void>;
}

interface Window {
  appletAPI: AppletAPI;
}
