// The proleptic Gregorian calendar. A civil date is a year, month and day packed in one integer, which sorts by date.

export const SECONDS_PER_DAY = 86400;
/** 0000-01-01 and 9999-12-31, in days since 1970-01-01. */
export const FIRST_DAY = -719528;
export const LAST_DAY = 2932896;

/** The calendar repeats every era of 400 years. */
const DAYS_PER_ERA: u32 = 146097;
const DAYS_PER_FOUR_YEARS: u32 = 1461;
/** Days are counted from 1 March of the year -400: none is negative, and a leap day is the last of its year. */
const DAYS_BEFORE_1970: u32 = 719468 + DAYS_PER_ERA;
const FIRST_YEAR = -400;

const MONTH_SHIFT = 5;
const YEAR_SHIFT = 9;

/** The date that is `days` after 1970-01-01, for any day from `FIRST_DAY` to `LAST_DAY`. */
@inline
export function civilFromDays(days: i32): i32 {
  // Counting in quarter days makes the mean lengths of a century and of a year whole.
  const quarters = 4 * (<u32>days + DAYS_BEFORE_1970) + 3;
  const century = quarters / DAYS_PER_ERA;
  const quartersOfCentury = (quarters % DAYS_PER_ERA) | 3;
  const year = <i32>(100 * century + quartersOfCentury / DAYS_PER_FOUR_YEARS) + FIRST_YEAR;
  const dayFromMarch = (quartersOfCentury % DAYS_PER_FOUR_YEARS) / 4;
  // From March on, every five months have 153 days.
  const monthFromMarch = (5 * dayFromMarch + 2) / 153;
  const day = dayFromMarch - (153 * monthFromMarch + 2) / 5 + 1;
  const isNextYear = <i32>(monthFromMarch >= 10);
  const month = <i32>monthFromMarch + 3 - 12 * isNextYear;
  return ((year + isNextYear) << YEAR_SHIFT) | (month << MONTH_SHIFT) | <i32>day;
}

@inline
export function yearOf(civil: i32): i32 {
  return civil >> YEAR_SHIFT;
}

/** From 1 to 12. */
@inline
export function monthOf(civil: i32): i32 {
  return (civil & ((1 << YEAR_SHIFT) - 1)) >> MONTH_SHIFT;
}

/** From 1 to 31. */
@inline
export function dayOf(civil: i32): i32 {
  return civil & ((1 << MONTH_SHIFT) - 1);
}

/** Divides by a positive number, rounding down, as splitting a time before 1970 needs. */
@inline
export function floorDivide(dividend: i64, divisor: i64): i64 {
  const quotient = dividend / divisor;
  return quotient - <i64>(quotient * divisor > dividend);
}
