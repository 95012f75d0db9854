/** What the builder's function returns for one seed. */
interface Instance {
  prompt: string;
  data: unknown;
  answer?: string | number;
  state?: unknown;
}

interface AnswerForm {
  codePrefix: string | null;
  hasValue: boolean;
}

/** The start page's own. */
declare function render(): unknown;
declare function operationCode(prefix: string, state: unknown): string;
