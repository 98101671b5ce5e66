// Choosing a stretch of time, by gaming day and shift or by the clock.

import { fromTheWall, gamingDay, house, onTheWall, periodOf } from "./calendar.js";
import { el, field, select } from "./dom.js";

const MINUTE = 60_000;

/** `read` gives `since` and `before`. With `isInclusive`, the minute named in To is part of the period. */
export function periodFields({ since, before }, isInclusive) {
  const wall = (time, back = 0) => (Date.parse(time) ? onTheWall(Date.parse(time) - back) : "");
  const [from, to] = ["since", "before"].map((name) => el("input", { name, type: "datetime-local", max: "9000-01-01T00:00" }));
  const show = (period) => ([from.value, to.value] = [wall(period.since), wall(period.before, isInclusive ? 1 : 0)]);
  const day = el("input", { type: "date", max: "9000-01-01" });
  const shift = select(null, [["", "All day"], ...house.shifts.map(({ name }) => [name, name])]);

  /** Name the day and shift, if the period is exactly one. */
  function recognise({ since, before }) {
    const isSame = (other) => Date.parse(other.since) === Date.parse(since) && Date.parse(other.before) === Date.parse(before);
    const found = Date.parse(since) && [...shift.options].find(({ value }) => isSame(periodOf(gamingDay(since), value)));
    [day.value, shift.value] = found ? [gamingDay(since), found.value] : ["", ""];
  }

  function read() {
    const end = to.value && new Date(Date.parse(fromTheWall(to.value)) + (isInclusive ? MINUTE : 0)).toISOString();
    return { since: from.value && fromTheWall(from.value), before: end };
  }

  day.onchange = () => day.value >= "1970" && show(periodOf(day.value, shift.value));
  shift.onchange = () => show(periodOf((day.value ||= gamingDay()), shift.value));
  from.onchange = to.onchange = () => (day.value = shift.value = "");
  show({ since, before });
  recognise({ since, before });
  const fields = [field("Gaming day", day), house.shifts.length > 0 && field("Shift", shift), field("From", from), field("To", to)];
  return { fields, read };
}
