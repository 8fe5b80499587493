// The keyboard, and the list of its keys that `?` opens.
import { byId, element, make } from './dom';

export interface Shortcut {
  /** What each does, by KeyboardEvent.key in lower case. */
  keys: Record<string, (event: KeyboardEvent) => void>;
  help: string;
}

const KEY_NAMES: Partial<Record<string, string>> = {
  ' ': 'Space',
  arrowleft: '←',
  arrowright: '→',
  escape: 'Esc',
};

/** Whether the control that has the focus needs the key itself. */
function isTaken({ target, key }: KeyboardEvent): boolean {
  if (key === 'Escape') return false;
  if (target instanceof HTMLSelectElement) return true;
  if (!(target instanceof HTMLInputElement)) {
    return key === ' ' && target instanceof Element && target.matches('button, summary');
  }
  if (target.type === 'range') return target.id !== 'scrubber' && key.startsWith('Arrow');
  return target.type !== 'checkbox' || key === ' ';
}

/**
 * A control that was clicked does not keep the focus, or Space would press it again in place of
 * pausing. One that was reached by the keyboard does keep it.
 */
function releaseAfterPointer(): void {
  let byPointer = false;
  addEventListener('pointerdown', () => (byPointer = true), true);
  addEventListener('keydown', () => (byPointer = false), true);
  const release = (selector: string) => () => {
    if (byPointer && document.activeElement?.matches(selector)) {
      element('canvas').focus({ preventScroll: true });
    }
  };
  addEventListener('click', release('button, summary, [type=checkbox]'));
  addEventListener('change', release('select, [type=checkbox]'));
  byId('help', HTMLDialogElement).addEventListener('close', () => element('open-help').blur());
}

export function listenForKeys(shortcuts: readonly Shortcut[]): void {
  const dialog = byId('help', HTMLDialogElement);
  const all = [...shortcuts, { keys: { '?': () => dialog.showModal() }, help: 'This list' }];
  for (const { keys, help } of all) {
    const caps = Object.keys(keys).map((key) =>
      make('kbd', '', KEY_NAMES[key] ?? key.toUpperCase()),
    );
    element('shortcuts').append(make('dt', '', ...caps), make('dd', '', help));
  }
  element('open-help').addEventListener('click', () => dialog.showModal());
  dialog.addEventListener('click', () => dialog.close());

  releaseAfterPointer();

  const actions = new Map(all.flatMap(({ keys }) => Object.entries(keys)));
  addEventListener('keydown', (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || dialog.open || isTaken(event)) return;
    const action = actions.get(event.key.toLowerCase());
    if (!action) return;
    event.preventDefault();
    action(event);
  });
}
