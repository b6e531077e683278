// SPDX-License-Identifier: GPL-2.0
/*
 * Frames that compilers describe in unusual ways. The code is never run.
 */
void (*use)(void *a, void *b);

void with_alloca(unsigned long size)
{
	use(__builtin_alloca(size), 0);
}

void realigned(unsigned long size, long a, long b, long c, long d, long e, long on_stack)
{
	_Alignas(256) char aligned[256];

	use(__builtin_alloca(size + on_stack), aligned);
}

void needs_two_byte_offsets(void)
{
	char buffer[4000];

	use(buffer, 0);
}

void needs_four_byte_offsets(void)
{
	char buffer[400000];

	use(buffer, 0);
}

/* On s390, a leaf keeps the registers that it must preserve in floating-point ones. */
void crowded_leaf(void)
{
#ifdef __s390x__
	asm volatile("" : : : "r11", "r14");
#endif
}

#ifdef __ARM_FEATURE_SVE
void with_vector(void)
{
	__SVInt8_t vector;
	char buffer[40];

	use(&vector, buffer);
}
#endif
