// What is said over the picture.
import { element, make, setText } from '../dom';

const TOAST_MS = 6000;
let toastTimer = 0;

/** Stays until it is called with nothing. Its coming and its going both outdate a toast. */
export function showProblem(text = ''): void {
  if (text === element('problem').textContent) return;
  setText(element('problem'), text);
  element('health').classList.toggle('bad', text !== '');
  clearToast();
}

export function clearToast(): void {
  setText(element('toast'), '');
}

export function showRemarks(remarks: readonly string[]): void {
  setText(element('remarks'), remarks.join('\n'));
}

export function showToast(text: string, tone: 'good' | 'bad'): void {
  const toast = element('toast');
  toast.className = tone;
  setText(toast, text);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(clearToast, TOAST_MS);
}

export function showWarnings(warnings: readonly string[]): void {
  element('warnings').hidden = warnings.length === 0;
  setText(element('warning-count'), `${warnings.length} warning${warnings.length > 1 ? 's' : ''}`);
  element('warning-list').replaceChildren(...warnings.map((text) => make('li', '', text)));
}
