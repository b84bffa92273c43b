/** The first few of a list, and how many more there are. */
export function listing(items: (string | number)[], most = 5): string {
  const shown = items.slice(0, most).join(", ");
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}
