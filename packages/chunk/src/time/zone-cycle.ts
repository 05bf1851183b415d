// Plain integer constants only: the AssemblyScript imports this file too.

/** The start of 2500. From then on a zone does what it did 400 years before, as the calendar does. */
export const CYCLE_END = 16_725_225_600;
export const CYCLE_SECONDS = 12_622_780_800;
