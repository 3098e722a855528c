import { rules } from '@secretlint/secretlint-rule-preset-recommend';

type TokenRange = readonly [start: number, end: number];

/** The part of secretlint's rule interface that its scanner rules use. */
interface Rule {
  meta: { type: string };
  create(
    context: { createTranslator(): () => void; report(finding: { range: TokenRange }): void },
    options: object,
  ): { file?(source: { content: string }): void };
}

/**
 * Returns the range of each vendor token in `content`. The rules run without secretlint's engine,
 * which is asynchronous. Its filter rule is omitted, so no comment in `content` can hide a token.
 */
export function findTokenRanges(content: string): TokenRange[] {
  const ranges: TokenRange[] = [];
  const context = {
    createTranslator: () => () => {},
    report: ({ range }: { range: TokenRange }) => void ranges.push(range),
  };
  for (const rule of rules as unknown as readonly Rule[])
    if (rule.meta.type === 'scanner') rule.create(context, {}).file?.({ content });
  return ranges;
}
