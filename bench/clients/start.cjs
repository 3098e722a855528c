// Prints the CPU milliseconds from loading mockwright to the first response, as in a test file.
async function measureStart(options) {
  // A test runner has already loaded these.
  await Response.json({}).json();
  require('node:http');
  const before = process.cpuUsage();
  const mock = await require('mockwright').startMock(options);
  mock.stub('GET /users/{id}').reply(200, { id: 1 });
  const path = options.root ? '/catalog0/items' : '/users/1';
  const { status } = await mock.fetch(path);
  const { user, system } = process.cpuUsage(before);
  mock.verify();
  await mock.stop();
  if (status !== 200) throw new Error(`GET ${path} returned ${status}.`);
  console.log((user + system) / 1000);
}

void measureStart(JSON.parse(process.argv[2]));
