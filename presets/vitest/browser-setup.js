import { startTestFile } from 'mockwright/vitest';

await startTestFile();
