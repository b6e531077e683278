// SPDX-License-Identifier: GPL-2.0
// An HTTP server on a Unix socket, and a client. Some of the library's code that they run is
// compiled, some is interpreted and some is native.
import java.io.*;
import java.net.*;
import java.nio.channels.*;
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;

public class Server {
	static final Pattern HEADER = Pattern.compile("([\\w-]+): (.*)");

	static Map<String, String> readHeaders(BufferedReader in) {
		return in.lines().takeWhile(line -> !line.isEmpty()).map(HEADER::matcher)
			 .filter(Matcher::matches)
			 .collect(Collectors.toMap(m -> m.group(1).toLowerCase(), m -> m.group(2)));
	}

	static BufferedReader reader(SocketChannel socket) {
		return new BufferedReader(new InputStreamReader(Channels.newInputStream(socket)));
	}

	static void serve(SocketChannel socket) {
		try {
			for (BufferedReader in = reader(socket);;) {
				URI uri = URI.create(in.readLine().split(" ")[1]);
				String echo = new TreeMap<>(readHeaders(in)) + uri.getQuery();

				Channels.newOutputStream(socket).write(String.format(
					"HTTP/1.1 204 No Content\r\nEcho: %s\r\n\r\n", echo).getBytes());
			}
		} catch (IOException error) {
			throw new UncheckedIOException(error);
		}
	}

	public static void main(String[] args) throws IOException {
		var address = UnixDomainSocketAddress.of("/tmp/server." + System.nanoTime());
		var listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(address);
		SocketChannel client = SocketChannel.open(address), accepted = listener.accept();
		BufferedReader in = reader(client);

		new Thread(() -> serve(accepted)).start();
		for (long id = 0; ; id++) {
			Channels.newOutputStream(client).write(String.format(
				"GET /item?id=%d HTTP/1.1\r\nHost: localhost\r\n\r\n", id).getBytes());
			readHeaders(in);
			if (id == 3000)
				System.out.println("ready");
		}
	}
}
