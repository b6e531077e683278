// SPDX-License-Identifier: GPL-2.0
class Calls {
	static int Checksum(int seed) {
		for (int step = 0; step < 100; step++)
			seed = (seed * 5 + step) & 0xffff;
		return seed + seed.ToString().Length;
	}

	static int Descend(int depth) {
		return depth > 0 ? Descend(depth - 1) + Descend(depth - 1) : Checksum(depth + 1);
	}

	static void Main() {
		System.Console.WriteLine("ready");
		for (;;)
			Descend(4);
	}
}
