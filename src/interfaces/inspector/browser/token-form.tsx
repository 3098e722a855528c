import type { VNode } from 'preact';
import { hasToken, storeToken } from './api.js';
import { Note } from './controls.js';

export function TokenForm(): VNode {
  return (
    <form
      class="panel token-form"
      onSubmit={(event) => {
        event.preventDefault();
        storeToken((new FormData(event.currentTarget).get('token') as string).trim());
      }}
    >
      <p class="overline">mockwright</p>
      <h1>Inspector</h1>
      <p>
        This mock requires its bearer token. <code>share</code> and <code>serve --shares</code>{' '}
        print the path of the file that contains it.
      </p>
      <input
        name="token"
        type="password"
        aria-label="Token"
        placeholder="Token"
        autocomplete="off"
        pattern="[ -~]+"
        required
        autofocus
      />
      <div role="alert">{hasToken() && <Note tone="error">The token is wrong.</Note>}</div>
      <button class="primary">Open the inspector</button>
    </form>
  );
}
