// SPDX-License-Identifier: GPL-2.0
// Recursion, JSON, regular expressions and node's own library.
const { inspect } = require('util');

const build = depth => depth && { name: `n${depth}`, children: [build(depth - 1), build(depth - 1)] };
const count = node => node ? node.children.reduce((sum, child) => sum + count(child), 1) : 0;

for (let round = 0; ; round++) {
	const tree = JSON.parse(JSON.stringify(build(6)));

	inspect([count(tree), tree], { depth: 6 }).split(/\s+/).sort();
	if (round === 50)
		require('fs').writeSync(1, 'ready\n');
}
