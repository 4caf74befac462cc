/** A double click acts once, even if the first click has put another control under the pointer. */
export function dropSecondClick(event: Event) {
  if ((event as MouseEvent).detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
