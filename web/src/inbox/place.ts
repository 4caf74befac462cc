/** Puts the panel beside the bell, on whichever sides have room. */
export function place(panel: HTMLElement, bell: DOMRect) {
  const { clientWidth } = document.documentElement;
  const above = bell.top > innerHeight - bell.bottom;
  const values = {
    left: `${bell.left < clientWidth / 2 ? bell.left : bell.right}px`,
    flip: bell.left < clientWidth / 2 ? "0" : "1",
    top: above ? "auto" : `${bell.bottom + 8}px`,
    bottom: above ? `${innerHeight - bell.top + 8}px` : "auto",
    room: `${(above ? bell.top : innerHeight - bell.bottom) - 20}px`,
    // A panel that grew upwards would move its rows and tabs.
    height: above ? "100vh" : "fit-content",
  };
  for (const [name, value] of Object.entries(values)) panel.style.setProperty(`--_${name}`, value);
}
