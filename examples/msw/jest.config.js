// MSW is an ES module, so `npm run test:jest` starts Jest with --experimental-vm-modules.
module.exports = { roots: ['jest'] };
