// SPDX-License-Identifier: GPL-2.0
/*
 * Processes that give the tracer trouble. Each runs in children that are killed
 * at a random moment; a case passes if every child then goes away.
 */
#include <signal.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "../unwind/userfault.h"
#include "stress.h"
#include "tables.h"

#define MAX_LIFE_US	400000

static struct hop_lib lib;
static int lib_fd;

static void run_and_kill(void (*victim)(void))
{
	unsigned int children = 0;

	while (keep_going()) {
		pid_t child = fork();

		if (!child) {
			srand(getpid());
			for (;;)
				victim();
		}
		if (child < 0)
			continue;

		usleep(rand() % MAX_LIFE_US);
		require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
		children++;
	}
	require(children);
}

static void trace_for_ever(const struct hop *unused)
{
	for (;;)
		be_traced();
}

static void trace_below_library(void)
{
	const struct hop route[] = { { lib.fn }, { lib.fn }, { trace_for_ever } };

	lib.fn(route);
}

/* Return: a page of the library: its header, its text or its tables. */
static char *pick_page(void)
{
	return (char *)lib.object.dlpi_addr + rand() % 4 * getpagesize();
}

static void scribble(char *page)
{
	if (mprotect(page, 1, PROT_READ | PROT_WRITE | PROT_EXEC))
		return;

	/* A system call, because the page may be beyond the end of the file. */
	for (int i = 0; i < 20; i++)
		syscall(SYS_getrandom, page + rand() % 512, 1 + rand() % 4, 0);
}

static void *damage_library(void *unused)
{
	static const int protections[] = { PROT_NONE, PROT_EXEC, PROT_READ, PROT_READ | PROT_EXEC };
	const size_t size = getpagesize();

	/* By now the other thread has made its calls, and needs the code no more. */
	usleep(MAX_LIFE_US / 20);

	for (;; be_traced()) {
		char *page = pick_page();

		switch (rand() % 9) {
		case 0:
			munmap(page, size);
			break;
		case 1:
			mremap(page, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pick_page());
			break;
		case 2:
			mprotect(page, size, protections[rand() % ARRAY_SIZE(protections)]);
			break;
		case 3:
			madvise(page, size, MADV_DONTNEED);
			break;
		case 4:
			if (rand() % 8 == 0)
				require(!ftruncate(lib_fd, rand() % (4 * size)));
			break;
		case 5:
			pkey_mprotect(page, size, PROT_READ, pkey_alloc(0, PKEY_DISABLE_ACCESS));
			break;
		case 6:
			mmap(page, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, lib_fd,
			     page - (char *)lib.object.dlpi_addr);
			break;
		default:
			scribble(page);
		}
	}
	return NULL;
}

static void lose_tables(void)
{
	lib = load_private_hop(&lib_fd);
	start_thread(damage_library, NULL);
	trace_below_library();
}

CASE(changing_tables)
{
	run_and_kill(lose_tables);
}

static void make_tables_wait(void)
{
	const Elf64_Phdr *sframe;
	unsigned long table;

	lib = load_private_hop(&lib_fd);
	sframe = find_phdr(&lib.object, PT_GNU_SFRAME);
	require(sframe);
	table = lib.object.dlpi_addr + sframe->p_vaddr;

	/* Where tables share their page with text, this takes the header instead. */
	if (find_segment(&lib.object, table)->p_flags & PF_X)
		table = lib.object.dlpi_addr;
	map_userfault((void *)(table & -(unsigned long)getpagesize()), getpagesize());
	trace_below_library();
}

CASE(userfaultfd_tables)
{
	run_and_kill(make_tables_wait);
}

/* Never returns, so the frames above it are free to be overwritten. */
static __opaque void litter_stack(unsigned long *frames, size_t words)
{
	const size_t size = getpagesize();
	char *traps = mmap(NULL, 3 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const unsigned long places[] = {
		(unsigned long)traps,
		(unsigned long)traps + size,
		(unsigned long)traps + 2 * size,
		getauxval(AT_SYSINFO_EHDR),
		getauxval(AT_SYSINFO_EHDR) - 4 * size,	/* device memory: the vDSO's data */
		(unsigned long)frames,
		(unsigned long)printf,
		(unsigned long)litter_stack,
		-size,
	};

	map_userfault(traps, size);
	mprotect(traps + size, size, PROT_EXEC);

	for (;; be_traced())
		frames[rand() % words] = places[rand() % ARRAY_SIZE(places)] + rand() % 64 * 8;
}

static void have_junk_stack(void)
{
	unsigned long *above = alloca(sizeof(long) * (1 + rand() % 2));

	litter_stack(above, 48);
}

CASE(junk_stacks)
{
	run_and_kill(have_junk_stack);
}

static void on_alarm(int sig)
{
	static int depth;

	if (++depth < 80 && rand() % 50)
		raise(sig);
	be_traced();
	depth--;
}

static void take_signals(void)
{
	static char stack[1 << 21];
	const stack_t alternate = { .ss_sp = stack, .ss_size = sizeof(stack) };
	const struct sigaction action = {
		.sa_handler = on_alarm,
		.sa_flags = SA_NODEFER | (rand() % 2 ? SA_ONSTACK : SA_SIGINFO),
	};
	const struct itimerval timer = { { 0, 20000 }, { 0, 1000 } };

	require(!sigaltstack(&alternate, NULL) && !sigaction(SIGALRM, &action, NULL));
	require(!setitimer(ITIMER_REAL, &timer, NULL));
	trace_for_ever(NULL);
}

CASE(signal_storm)
{
	run_and_kill(take_signals);
}

static void *exec_true(void *unused)
{
	execlp("true", "true", NULL);
	_exit(0);
}

static void spawn(void)
{
	int how = rand() % 3;
	pid_t child = how ? fork() : vfork();

	if (child) {
		waitpid(child, NULL, 0);
		return;
	}

	if (how == 0)
		exec_true(NULL);
	if (how == 1)
		_exit(0);
	start_thread(exec_true, NULL);
	trace_for_ever(NULL);
}

CASE(fork_and_exec)
{
	run_and_kill(spawn);
}

static void fill_memory(void)
{
	const size_t size = 1 << 20;

	mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (!fork())
		_exit(0);
	wait(NULL);
}

CASE(memory_pressure)
{
	run_and_kill(fill_memory);
}
