// What reading a Decimal comes to. Plain integer constants only: the AssemblyScript kernels import this file too.
export const DECIMAL_READ = 0;
export const NOT_A_NUMERAL = 1;
export const TOO_MANY_DIGITS = 2;
