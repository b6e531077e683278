// SPDX-License-Identifier: GPL-2.0
// Short methods and calls through an interface: prologues, epilogues and stubs.
public class Calls {
	interface Shape { int area(int size); }

	static class Square implements Shape { public int area(int size) { return scale(size, 4); } }
	static class Circle implements Shape { public int area(int size) { return scale(size, 3); } }
	static class Wedge implements Shape { public int area(int size) { return scale(size, 2); } }

	static final Shape[] shapes = { new Square(), new Circle(), new Wedge() };

	static int scale(int size, int factor) { return size * size * factor; }

	static int row() {
		int sum = 0;

		for (int size = 0; size < 24; size++)
			sum += shapes[size % shapes.length].area(size);
		return sum;
	}

	static int page() { return row() + row(); }
	static int chapter() { return page() + page(); }
	static int book() { return chapter() + chapter(); }

	public static void main(String[] args) {
		for (long round = 0; ; round++) {
			book();
			if (round == 20000)
				System.out.println("ready");
		}
	}
}
