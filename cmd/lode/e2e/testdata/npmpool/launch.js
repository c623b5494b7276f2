// Runs the stratum-pool-sha256 package on loopback, with a stand-in coin daemon.
//
//   node launch.js ALGORITHM PORT DIFFICULTY MULTIPLIER
//
// MULTIPLIER is that of keccak, on which pools disagree.
// It prints "pool: ready", then "pool: accepted" or "pool: refused WHY" for each share.
'use strict';

const crypto = require('node:crypto');
const http = require('node:http');
const net = require('node:net');
const { json } = require('node:stream/consumers');

const shavite512 = require('@dashevo/x11-hash-js/lib/shavite');
const { keccak256 } = require('js-sha3');
const stratum = require('stratum-pool-sha256');

const [algorithm, port, difficulty, multiplier] = process.argv.slice(2);

// The package has no option for the host, and would listen on every interface.
const listen = net.Server.prototype.listen;
net.Server.prototype.listen = function (port, ready) {
  return listen.call(this, port, '127.0.0.1', ready);
};

// It knows only SHA-256, but takes new entries, and picks the coinbase hash by name.
const BYTES = 1;
const keccak = (header) => Buffer.from(keccak256.arrayBuffer(header));
const shavite = (data) => Buffer.from(shavite512([...data], BYTES, BYTES));
Object.assign(global.algos, {
  sha256d: global.algos.sha256,
  keccak: { multiplier: Number(multiplier), hash: () => keccak },
  keccakc: { multiplier: 256, hash: () => keccak },
  shavite3: { multiplier: 1, hash: () => (header) => shavite(shavite(header)).subarray(0, 32) },
});

const randomHex = (size) => crypto.randomBytes(size).toString('hex');
const previousblockhash = randomHex(32);

// The block never changes, so no share has an excuse to be stale.
const calls = {
  getblockchaininfo: () => ({ chain: 'test', difficulty: 1e12 }),
  getblocktemplate: () => ({
    version: 0x20000000,
    previousblockhash,
    height: 1000,
    curtime: Math.floor(Date.now() / 1000),
    // Out of reach, since a share that is also a block would go unchecked.
    bits: '17034219',
    target: '34219'.padStart(24, '0').padEnd(64, '0'),
    coinbaseaux: { flags: '' },
    coinbasevalue: 50e8,
    transactions: Array.from({ length: crypto.randomInt(12) }, () => {
      const txid = randomHex(32);
      return { data: randomHex(60), txid, hash: txid };
    }),
  }),
  getdifficulty: () => 1e12,
  getmininginfo: () => ({ networkhashps: 1 }),
  getnetworkinfo: () => ({ protocolversion: 70016, connections: 1 }),
  getpeerinfo: () => [],
  validateaddress: () => ({ isvalid: true, scriptPubKey: '6a' }),
};

function answer({ id, method }) {
  return method in calls
    ? { id, result: calls[method](), error: null }
    : { id, result: null, error: { code: -1, message: 'not supported' } };
}

const daemon = http.createServer(async (request, response) => {
  const body = await json(request);
  response.end(JSON.stringify(Array.isArray(body) ? body.map(answer) : answer(body)));
});

daemon.listen(0, () => {
  const options = {
    coin: { name: 'Test', symbol: 'TST', algorithm },
    address: 'nobody',
    daemons: [{ host: '127.0.0.1', port: daemon.address().port, user: 'test', password: 'test' }],
    ports: { [port]: { diff: Number(difficulty) } },
    jobRebroadcastTimeout: 0.5,
    connectionTimeout: 600,
  };
  const admitAll = (...args) => args.at(-1)({ error: null, authorized: true, disconnect: false });
  const pool = stratum.createPool(options, admitAll);
  pool.on('log', (severity, text) => severity !== 'debug' && console.log(`${severity}: ${text}`));
  pool.on('share', (valid, _, share) => console.log(valid ? 'pool: accepted' : `pool: refused ${share.error}`));
  pool.on('started', () => console.log('pool: ready'));
  pool.start();
});
