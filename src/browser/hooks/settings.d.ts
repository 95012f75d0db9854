/** Written in front of the scripts by `scripts.rs`. */
declare const SETTINGS: {
  /** The secret prefix of the events through which the two worlds talk. */
  channel: string;
  timerMs: number;
  maxMs: number;
  longestContent: number;
  viewport: { width: number; height: number };
  /** How far page time may part from the real one. */
  clock: "untouched" | "shifted" | "stoppable" | "virtual";
  /** In a worker, what tells it from the attempt's others. */
  worker: string;
  seed: number | null;
  randomPin: "low" | "high" | null;
  /** The address that answers how often the page in its query has been loaded. */
  loadCounter: string;
  /** The name of the function that reports a copy, and of the event that tells of one. */
  clipboardBinding: string;
  /** The name of the function that reports a cookie's life. Only the virtual clock has one. */
  cookieBinding: string;
};
