// Runs conflux-rust as a chain of one node, with Octopus as its proof of work.
//
//   node launch.js SOCKET DIFFICULTY
//
// The node opens a port for peers on every interface, so it must be started in a network
// namespace of its own. Its Stratum port is reached from outside through the Unix socket.
// It prints "node: ready", and then "node: height N" as its chain grows.
'use strict';

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const net = require('node:net');
const os = require('node:os');
const path = require('node:path');
const { pipeline } = require('node:stream');

const { createServer } = require('@xcfx/node');

const [socket, difficulty] = process.argv.slice(2);
// No other program shares the namespace, so these ports are free.
const stratumPort = 32525;
const rpcPort = 12537;
const stake = path.join(path.dirname(require.resolve('@xcfx/node')), 'lib/configs/pos_config');

const settings = {
  mode: 'test',
  use_octopus_in_test_mode: true,
  mining_type: 'stratum',
  mining_author: '1'.padEnd(40, '0'),
  initial_difficulty: Number(difficulty),
  stratum_listen_address: '127.0.0.1',
  stratum_port: stratumPort,
  jsonrpc_local_http_port: rpcPort,
  chain_id: 1234,
  evm_chain_id: 1235,
  conflux_data_dir: path.resolve('data'),
  pos_config_path: path.join(stake, 'pos_config.yaml'),
  pos_initial_nodes_path: path.join(stake, 'initial_nodes.json'),
  enable_discovery: false,
  dev_allow_phase_change_without_peer: true, // Otherwise it waits for peers before it builds on a block.
};

async function height() {
  const response = await fetch(`http://127.0.0.1:${rpcPort}`, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'cfx_epochNumber', params: ['latest_mined'] }),
  });
  return Number((await response.json()).result);
}

async function main() {
  if (Object.keys(os.networkInterfaces()).length > 0) {
    throw new Error('this is not a new network namespace');
  }
  execFileSync('ip', ['link', 'set', 'lo', 'up']);
  fs.writeFileSync('node.toml', Object.entries(settings).map(([key, value]) => `${key} = ${JSON.stringify(value)}\n`).join(''));
  await (await createServer({ configFile: path.resolve('node.toml') })).start();

  net.createServer((miner) => pipeline(miner, net.connect(stratumPort, '127.0.0.1'), miner, () => {}))
    .listen(socket, () => console.log('node: ready'));
  for (let shown = 0; ; await new Promise((wake) => setTimeout(wake, 200))) {
    for (const reached = await height(); shown < reached;) {
      console.log(`node: height ${++shown}`);
    }
  }
}

main();
