// Runs under `vite dev`, and again each time that this file is saved.
export default function setup(mock) {
  let lastId = 1;
  mock
    .stub('POST /api/tasks')
    .reply(({ json }) => ({ status: 201, json: { id: ++lastId, ...json } }));
}
