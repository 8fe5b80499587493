// What is said over the picture.
import { element, make, setText } from './dom';

const TOAST_MS = 6000;
let toastTimer = 0;

/** Stays until it is called with nothing. */
export function showProblem(text?: string): void {
  setText(element('problem'), text ?? '');
}

export function showToast(text: string, tone: 'good' | 'bad'): void {
  const toast = element('toast');
  toast.className = tone;
  setText(toast, text);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => setText(toast, ''), TOAST_MS);
}

export function showWarnings(warnings: readonly string[]): void {
  element('warnings').hidden = warnings.length === 0;
  setText(element('warning-count'), `${warnings.length} warning${warnings.length > 1 ? 's' : ''}`);
  element('warning-list').replaceChildren(...warnings.map((text) => make('li', '', text)));
}
