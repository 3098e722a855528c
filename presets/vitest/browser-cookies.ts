/** The part of Playwright's `BrowserContext` that manages cookies. */
export interface CookieContext {
  cookies(): Promise<object[]>;
  clearCookies(): Promise<void>;
  addCookies(cookies: object[]): Promise<void>;
}

export type CookieEvent = 'fileStart' | 'testStart' | 'testEnd';

/** A page outlives its tests, so this makes a login in one test or file end with that test or file. */
export class CookieSnapshots {
  readonly #context: CookieContext;
  #initialCookies: object[] | undefined;
  #cookiesBeforeTest: object[] = [];

  constructor(context: CookieContext) {
    this.#context = context;
  }

  async handleEvent(event: CookieEvent): Promise<void> {
    const cookies = await this.#context.cookies();
    if (event === 'testStart') return void (this.#cookiesBeforeTest = cookies);
    const snapshot =
      event === 'testEnd' ? this.#cookiesBeforeTest : (this.#initialCookies ??= cookies);
    if (JSON.stringify(snapshot) === JSON.stringify(cookies)) return;
    await this.#context.clearCookies();
    await this.#context.addCookies(snapshot);
  }
}
