// SPDX-License-Identifier: GPL-2.0
// Code that does not last. Each round loads one chain of calls afresh, has it compiled, makes the
// VM deoptimise it while it is on the stack, and leaves it to be flushed from a small code cache.
import java.nio.file.*;
import java.util.function.*;

public class Churn extends ClassLoader {
	public static class Step { int size() { return 3; } }
	public static class OtherStep extends Step { int size() { return 5; } }

	public static class Chain implements IntUnaryOperator {
		Step current = new Step();

		int leaf(int call) {
			int sum = call;

			for (int i = 0; i < 3000; i++)
				sum = sum * 31 + i;
			// Until this is loaded, compiled code counts on having no subclass.
			if (call == 1000)
				current = new OtherStep();
			return sum;
		}

		int inner(int call) { return leaf(call) + current.size(); }
		int middle(int call) { return inner(call) + current.size(); }
		public int applyAsInt(int call) { return middle(call) + current.size(); }
	}

	protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
		if (!name.startsWith("Churn$"))
			return super.loadClass(name, resolve);
		try {
			byte[] code = Files.readAllBytes(
				Path.of(System.getProperty("java.class.path"), name + ".class"));

			return defineClass(name, code, 0, code.length);
		} catch (java.io.IOException error) {
			throw new ClassNotFoundException(name, error);
		}
	}

	public static void main(String[] args) throws Exception {
		for (int round = 0; ; round++) {
			var chain = (IntUnaryOperator)new Churn().loadClass("Churn$Chain")
								 .getConstructor().newInstance();

			for (int call = 0; call < 2000; call++)
				chain.applyAsInt(call);
			if (round % 4 == 3)
				System.gc();
			if (round == 3)
				System.out.println("ready");
		}
	}
}
