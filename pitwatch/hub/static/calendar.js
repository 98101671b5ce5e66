// The house's time zone, gaming day and shifts. A house that has set no zone goes by the browser's.

const DAY = 86_400_000;

export const house = { shifts: [], gaming_day_starts: "00:00" };
let formats;

export function useHouse(settings) {
  Object.assign(house, settings);
  const timeZone = (house.zone = house.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone);
  const format = (locale, options) => new Intl.DateTimeFormat(locale, { timeZone, hourCycle: "h23", ...options });
  formats = {
    clock: format([], { timeStyle: "medium" }),
    date: format([], { dateStyle: "medium" }),
    sortable: format("sv", { dateStyle: "short", timeStyle: "short" }), // Swedish dates are ISO's
  };
}
useHouse({});

/** What the house's clocks say at this time, as `2026-03-01T21:04`. */
export const onTheWall = (time) => formats.sortable.format(new Date(time)).replace(" ", "T");

/** The reverse. A time that the clocks skip is moved on, and one that they repeat is the earlier. */
export function fromTheWall(local) {
  const asUtc = Date.parse(`${local.slice(0, 16)}Z`);
  const guesses = [-DAY, DAY].map((away) => asUtc - (Date.parse(`${onTheWall(asUtc + away)}Z`) - (asUtc + away)));
  return new Date(guesses.find((guess) => onTheWall(guess) === local.slice(0, 16)) ?? guesses[0]).toISOString();
}

/** The time of day, with the date unless it is today's. */
export function when(time, withDate = false) {
  const date = new Date(time);
  const [day, clock] = [formats.date.format(date), formats.clock.format(date)];
  return day === formats.date.format(new Date()) && !withDate ? clock : `${day} ${clock}`;
}

/** Days are written `2026-03-01`. */
export const addDays = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
export const dayName = (day) => new Date(day).toLocaleDateString([], { timeZone: "UTC", day: "numeric", month: "short" });
export const shiftName = ({ name, day }) => `${/shift/i.test(name) ? name : `${name} shift`}, ${dayName(day)}`;

export function gamingDay(time = Date.now()) {
  const [day, clock] = onTheWall(time).split("T");
  return clock < house.gaming_day_starts ? addDays(day, -1) : day;
}

const moment = (day, clock) => fromTheWall(`${clock < house.gaming_day_starts ? addDays(day, 1) : day}T${clock}`);

/** When a gaming day, or the shift of this name in it, begins and ends. */
export function periodOf(day, shift) {
  const place = house.shifts.findIndex(({ name }) => name === shift);
  const starts = place < 0 ? [house.gaming_day_starts] : house.shifts.map(({ starts }) => starts);
  const next = starts[Math.max(place, 0) + 1];
  return { since: moment(day, starts[Math.max(place, 0)]), before: next ? moment(day, next) : moment(addDays(day, 1), starts[0]) };
}

/** The shift at this time, with its `name`, `day`, `since` and `before`, if the house has shifts. */
export function shiftAt(time = Date.now()) {
  const days = [-1, 0].map((back) => addDays(gamingDay(time), back));
  const shifts = days.flatMap((day) => house.shifts.map(({ name }) => ({ name, day, ...periodOf(day, name) })));
  return shifts.findLast(({ since }) => Date.parse(since) <= time);
}
