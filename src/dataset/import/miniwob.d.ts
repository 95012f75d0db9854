// What MiniWoB++'s own `core.js` defines, as far as the scripts beside this file use it.

declare const WOB_TASK_READY: boolean;
declare const WOB_DONE_GLOBAL: boolean;
declare const WOB_RAW_REWARD_GLOBAL: number;
declare const WOB_REWARD_REASON: unknown;

declare const core: {
  EPISODE_MAX_TIME: number;
  EP_TIMER: number;
  canvasDrawClick: () => void;
  clearTimer(): void;
  getUtterance(): string | { utterance: string };
  startEpisodeReal(): void;
};

interface Math {
  seedrandom(seed: number): void;
}

interface Window {
  episodeAddress?: string;
}
