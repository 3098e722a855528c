const JSON_NUMBER = /^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$/;

/** A JSON number stored as text, because a double would change its precision or its formatting. */
export class ExactNumber {
  readonly value: string;

  constructor(value: string) {
    if (!JSON_NUMBER.test(value)) throw new Error(`Invalid number (value: "${value}")`);
    this.value = value;
  }

  toString(): string {
    return this.value;
  }
}

/** The number `sign` × 0.`digits` × 10^`exponent`. `digits` has no leading or trailing zero. */
interface NormalizedNumber {
  sign: number;
  digits: string;
  exponent: number;
}

function normalizeNumber(text: string): NormalizedNumber {
  const match = /^(-?)(\d+)(?:\.(\d*))?(?:[eE]([+-]?\d+))?$/.exec(text);
  if (!match) throw new SyntaxError(`Invalid number: ${text}`);
  const [, minus, integer = '', fraction = '', exponent = '0'] = match;
  const allDigits = integer + fraction;
  const start = allDigits.search(/[1-9]/);
  if (start < 0) return { sign: 0, digits: '', exponent: 0 };
  // A loop, because /0+$/ takes quadratic time on a long run of zeros.
  let end = allDigits.length;
  while (allDigits[end - 1] === '0') end--;
  return {
    sign: minus ? -1 : 1,
    digits: allDigits.slice(start, end),
    exponent: Number(exponent) + integer.length - start,
  };
}

/** Compares two decimal numbers exactly, and returns -1, 0 or 1. */
export function compareNumberTexts(leftText: string, rightText: string): number {
  if (leftText === rightText) return 0;
  const left = normalizeNumber(leftText);
  const right = normalizeNumber(rightText);
  if (left.sign !== right.sign) return Math.sign(left.sign - right.sign);
  if (left.exponent !== right.exponent)
    return left.exponent > right.exponent ? left.sign : -left.sign;
  if (left.digits === right.digits) return 0;
  return left.digits > right.digits ? left.sign : -left.sign;
}
