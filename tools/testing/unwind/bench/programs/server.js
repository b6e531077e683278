// SPDX-License-Identifier: GPL-2.0
// An HTTP server on a Unix socket, with clients in the same process that keep it busy.
const http = require('http');

const socketPath = `/tmp/server.${process.pid}`;
let served = 0;

const request = () => http.get({ socketPath, path: `/item?id=${served}` },
			       response => response.on('end', request).resume());

http.createServer((incoming, response) => {
	const id = new URL(incoming.url, 'http://localhost').searchParams.get('id');

	response.setHeader('Content-Type', 'application/json');
	response.end(JSON.stringify({ id, headers: incoming.headers }));
	if (++served === 500)
		console.log('ready');
}).listen(socketPath, () => [1, 2, 3, 4].forEach(request));
