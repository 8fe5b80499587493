const FIRST = ['#3cc8d8', '#ffb13d', '#a98bff', '#7ddb6b', '#ff7d73', '#5f9dff', '#e6dc6a'];
/** Hues that far apart never come round to the same one. */
const GOLDEN_ANGLE = 137.508;

/** Gives each of a character's tracks a colour that no other has, for as long as it plays. */
export class TrackColors {
  private slots = new Map<string, number>();

  assign(tracks: readonly string[]): void {
    this.slots = new Map([...this.slots].filter(([track]) => tracks.includes(track)));
    for (const track of tracks) {
      const taken = new Set(this.slots.values());
      let slot = 0;
      while (taken.has(slot)) ++slot;
      if (!this.slots.has(track)) this.slots.set(track, slot);
    }
  }

  of(track: string): string {
    const slot = this.slots.get(track);
    if (slot === undefined) return 'gray';
    return FIRST.at(slot) ?? `hsl(${GOLDEN_ANGLE * slot} 75% ${slot % 2 === 0 ? 82 : 48}%)`;
  }
}
