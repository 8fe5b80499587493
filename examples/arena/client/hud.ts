// The text over the picture: the form to join by, the standings, and news.
import { LONGEST_NAME, type Standing } from '../shared/messages.js';
import { FULL_HEALTH } from '../shared/rules.js';
import { colorOf } from './colors.js';
import { element, make } from './dom.js';

const form = element('join', HTMLFormElement);
const alert = element('alert', HTMLElement);

export function offerToJoin(join: (name: string) => void): void {
  const name = element('name', HTMLInputElement);
  name.maxLength = LONGEST_NAME;
  form.hidden = false;
  name.focus();
  form.onsubmit = (event) => {
    event.preventDefault();
    join(name.value || 'Guest');
  };
}

export function showJoined(): void {
  form.hidden = alert.hidden = true;
  element('name', HTMLInputElement).blur();
  element('help', HTMLElement).hidden = false;
  document.addEventListener('pointerlockchange', () => {
    element('capture', HTMLElement).hidden = document.pointerLockElement !== null;
  });
}

/** Empty text hides it. */
export function showAlert(text: string): void {
  alert.textContent = text;
  alert.hidden = !text;
}

export function healthBar({ health, seat }: Standing): HTMLElement {
  const pips = Array.from({ length: FULL_HEALTH }, (_, pip) =>
    make('i', pip < health ? 'full' : ''),
  );
  const bar = make('div', 'health', ...pips);
  bar.style.setProperty('--color', colorOf(seat));
  return bar;
}

export function showStandings(standings: Standing[], ownId: string): void {
  const ranked = [...standings].sort((a, b) => b.score - a.score);
  const rows = ranked.map(({ id, name, seat, score }) => {
    const row = make(
      'li',
      id === ownId ? 'own' : '',
      make('bdi', '', name),
      make('b', '', `${score}`),
    );
    row.style.setProperty('--color', colorOf(seat));
    return row;
  });
  element('standings', HTMLElement).replaceChildren(...rows);
  const own = standings.filter(({ id }) => id === ownId);
  element('own-health', HTMLElement).replaceChildren(...own.map(healthBar));
}

export function showFelling(attacker: string, victim: string): void {
  const news = element('news', HTMLElement);
  news.replaceChildren(make('bdi', '', attacker), ' felled ', make('bdi', '', victim));
  news.animate({ opacity: [1, 1, 1, 0] }, 3000);
}

export function showWound(): void {
  element('wound', HTMLElement).animate({ opacity: [1, 0] }, 500);
}
