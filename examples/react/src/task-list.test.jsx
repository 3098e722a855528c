import { cleanup, fireEvent, render, screen } from '@testing-library/react';
import { setupMock } from 'mockwright/vitest';
import { afterEach, expect, test } from 'vitest';
import { TaskList } from './task-list.jsx';

// This file runs under jsdom and in browser mode.
const mock = setupMock();
afterEach(cleanup);

test('adds a task', async () => {
  mock.stub('POST /api/tasks').reply(({ json }) => ({ status: 201, json: { id: 2, ...json } }));
  render(<TaskList />);
  await screen.findByText('Water the plants');

  fireEvent.change(screen.getByLabelText('Title'), { target: { value: 'Buy tea' } });
  fireEvent.click(screen.getByText('Add'));

  await screen.findByText('Buy tea');
  // oxlint-disable-next-line typescript/await-thenable -- In browser mode, it returns a promise.
  await expect(mock).toHaveReceived('POST /api/tasks', { json: { title: /tea/ }, times: 1 });
});

test('reports an outage', async () => {
  mock.selectScenario('outage');
  render(<TaskList />);

  expect((await screen.findByRole('alert')).textContent).toContain('503');
});
