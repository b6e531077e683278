// SPDX-License-Identifier: GPL-2.0
/*
 * Processes that give the tracer trouble. Each runs in children that are killed
 * at a random moment; a case passes if they were traced, and every one goes away.
 */
#include <signal.h>
#include <sys/auxv.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "userfault.h"
#include "files.h"
#include "stress.h"
#include "tables.h"

/* A child lives for up to so many traces, so that it gets going on a slow machine too. */
#define MAX_LIFE_TRACES	2000
#define MAX_LIFE_POLLS	50
#define POLL_US		100000

static struct hop_lib lib;
static int lib_fd, original_fd;
static off_t lib_size;
static unsigned int *childs_traces;

/* Enter the kernel, which is all that it takes to be traced. */
static void be_traced(void)
{
	syscall(SYS_getppid);
	__atomic_add_fetch(childs_traces, 1, __ATOMIC_RELAXED);
}

static unsigned int traces_so_far(void)
{
	return __atomic_load_n(childs_traces, __ATOMIC_RELAXED);
}

/* Return: whether the child has lived through all of its @polls. */
static bool kill_in_time(pid_t child, unsigned int polls)
{
	unsigned int life = 1 + rand() % MAX_LIFE_TRACES;
	int status;

	for (; polls && traces_so_far() < life; polls--) {
		usleep(rand() % POLL_US);
		if (waitpid(child, &status, WNOHANG) != child)
			continue;

		/* It may well crash or fail by itself. If it skips, it has left the reason. */
		if (WIFEXITED(status) && WEXITSTATUS(status) == KSFT_SKIP)
			_exit(KSFT_SKIP);
		return false;
	}
	require(!kill(child, SIGKILL) && waitpid(child, NULL, 0) == child);
	return !polls;
}

static void run_and_kill(void (*victim)(void))
{
	unsigned int polls = MAX_LIFE_POLLS;
	unsigned long traces = 0;

	childs_traces = mmap(NULL, sizeof(*childs_traces), PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	require(childs_traces != MAP_FAILED);
	srand(getpid());

	while (keep_going() || !traces) {
		bool ran_out;
		pid_t child;

		*childs_traces = 0;
		child = fork();
		if (!child) {
			srand(getpid());
			for (;;)
				victim();
		}
		if (child < 0)
			continue;

		ran_out = kill_in_time(child, polls);
		traces += traces_so_far();

		/* With every tracepoint on, a debug kernel can take longer to start a child. */
		if (ran_out && !traces)
			polls *= 2;
	}
}

/* A copy, which can be damaged through lib_fd. */
static void load_private_library(void)
{
	original_fd = open_hop("small");
	lib_fd = copy_file(original_fd, scratch_file());
	lib_size = lseek(lib_fd, 0, SEEK_END);
	lib = load_hop_fd(lib_fd);
}

/* Replace the library's pages from @start to @end by an anonymous copy. */
static void make_anonymous(unsigned long start, unsigned long end)
{
	const size_t size = end - start;
	char *copy = mmap(NULL, size, PROT_READ | PROT_WRITE | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	require(copy != MAP_FAILED);
	require(pread(lib_fd, copy, size, start - lib.object.dlpi_addr) > 0);
	__builtin___clear_cache(copy, copy + size);
	require(mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, start) != MAP_FAILED);
}

/* As a packer leaves it. Only such an image has its tables read from the task's memory. */
static void detach_from_file(void)
{
	unsigned long end = 0;

	for (int i = 0; i < lib.object.dlpi_phnum; i++) {
		const Elf64_Phdr *phdr = &lib.object.dlpi_phdr[i];

		if (phdr->p_type == PT_LOAD)
			end = lib.object.dlpi_addr + phdr->p_vaddr + phdr->p_memsz;
	}
	make_anonymous(lib.object.dlpi_addr, (end + getpagesize() - 1) & -(long)getpagesize());
}

/* As a server leaves it that wants huge pages. */
static void detach_text(void)
{
	size_t size;
	unsigned long text = (unsigned long)segment_pages(&lib, lib.fn, &size);

	make_anonymous(text, text + size);
}

static void clear_in_file(const void *field, size_t size)
{
	static const char zeros[8];

	require(pwrite(lib_fd, zeros, size, (unsigned long)field - lib.object.dlpi_addr) == size);
}

/* The kernel then has to find .eh_frame, with or without section headers, and index it. */
static void hide_tables(void)
{
	const Elf64_Ehdr *header = (Elf64_Ehdr *)lib.object.dlpi_addr;

	clear_in_file(&find_phdr(&lib.object, PT_GNU_SFRAME)->p_type, sizeof(Elf64_Word));
	clear_in_file(&find_phdr(&lib.object, PT_GNU_EH_FRAME)->p_type, sizeof(Elf64_Word));
	if (rand() % 2)
		clear_in_file(&header->e_shoff, sizeof(header->e_shoff));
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

/* After that, the other thread has made its calls, and needs the code no more. */
static void wait_for_first_trace(void)
{
	while (!traces_so_far())
		usleep(POLL_US / 10);
}

static void *damage_mappings(void *unused)
{
	static const int protections[] = { PROT_NONE, PROT_EXEC, PROT_READ, PROT_READ | PROT_EXEC };
	const size_t size = getpagesize();

	wait_for_first_trace();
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

static void lose_mappings(void)
{
	load_private_library();
	if (rand() % 3 == 0)
		detach_from_file();
	else if (rand() % 2)
		detach_text();
	start_thread(damage_mappings, NULL);
	trace_below_library();
}

CASE(changing_mappings)
{
	run_and_kill(lose_mappings);
}

static off_t table_offset;

/* Return: an offset in the library's headers, its tables or its section headers. */
static off_t pick_offset(void)
{
	const off_t places[] = { 0, table_offset, table_offset, lib_size - 512 * (1 + rand() % 3) };

	return places[rand() % ARRAY_SIZE(places)] + rand() % 512;
}

static void *damage_file(void *unused)
{
	wait_for_first_trace();
	for (;; be_traced()) {
		int junk = rand() % 2 ? rand() : -1;
		char *shared;

		switch (rand() % 8) {
		case 0:
			require(!ftruncate(lib_fd, pick_offset()));
			break;
		case 1:
			fallocate(lib_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
				  pick_offset() & -getpagesize(), getpagesize());
			break;
		case 2:
			madvise((void *)lib.object.dlpi_addr, lib_size, MADV_DONTNEED);
			posix_fadvise(lib_fd, 0, 0, POSIX_FADV_DONTNEED);
			break;
		case 3:
			shared = mmap(NULL, lib_size, PROT_WRITE, MAP_SHARED, lib_fd, 0);
			syscall(SYS_getrandom, shared + pick_offset(), 1 + rand() % 4, 0);
			munmap(shared, lib_size);
			break;
		case 4:
		case 5:
			/* Or the tracer would soon get no further than the ELF header. */
			copy_file(original_fd, lib_fd);
			if (rand() % 2)
				hide_tables();
			break;
		default:
			require(pwrite(lib_fd, &junk, 1 + rand() % 4, pick_offset()) > 0);
		}
	}
	return NULL;
}

static void lose_file(void)
{
	load_private_library();
	table_offset = find_phdr(&lib.object, PT_GNU_EH_FRAME)->p_offset;
	start_thread(damage_file, NULL);
	trace_below_library();
}

CASE(changing_file)
{
	run_and_kill(lose_file);
}

static void make_tables_wait(void)
{
	const Elf64_Phdr *sframe;
	unsigned long table;

	load_private_library();
	detach_from_file();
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

/* Return: an address that the tracer must not wait for, or cannot read. */
static unsigned long pick_trap(void)
{
	const size_t size = getpagesize();
	static char *traps;

	if (!traps) {
		traps = mmap(NULL, 4 * size, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
		map_userfault(traps, size);
		mprotect(traps + size, size, PROT_EXEC);
		mprotect(traps + 2 * size, size, PROT_NONE);
		pkey_mprotect(traps + 3 * size, size, PROT_READ,
			      pkey_alloc(0, PKEY_DISABLE_ACCESS));
	}

	switch (rand() % 6) {
	case 0:
		/* Device memory: the vDSO's data. */
		return getauxval(AT_SYSINFO_EHDR) - (1 + rand() % 6) * size;
	case 1:
		return -size;
	default:
		return (unsigned long)traps + rand() % 4 * size;
	}
}

static void point_tables_at_traps(void)
{
	static const unsigned int types[] = { PT_GNU_SFRAME, PT_GNU_EH_FRAME };

	load_private_library();
	detach_from_file();

	for (int i = 0; i < ARRAY_SIZE(types); i++) {
		Elf64_Phdr *phdr = (Elf64_Phdr *)find_phdr(&lib.object, types[i]);

		phdr->p_vaddr = pick_trap() - lib.object.dlpi_addr;
		phdr->p_offset = phdr->p_vaddr;
	}
	trace_below_library();
}

CASE(tables_in_traps)
{
	run_and_kill(point_tables_at_traps);
}

/* The function's table does not know that both registers are wrong for a moment. */
static __opaque void be_traced_with(unsigned long sp, unsigned long fp)
{
#if defined(__x86_64__)
	long nr = SYS_getppid;

	asm volatile("xchg %1, %%rsp; xchg %2, %%rbp; syscall; xchg %1, %%rsp; xchg %2, %%rbp"
		     : "+a"(nr), "+S"(sp), "+D"(fp) : : "rcx", "r11");
#elif defined(__aarch64__)
	asm volatile("mov x9, sp; mov x10, x29; mov sp, %0; mov x29, %1; mov x8, %2; svc 0\n"
		     "mov sp, x9; mov x29, x10"
		     : : "r"(sp), "r"(fp), "i"(SYS_getppid) : "x0", "x8", "x9", "x10");
#elif defined(__s390x__)
	asm volatile("lgr 4,15; lgr 5,11; lgr 15,%0; lgr 11,%1; svc %2; lgr 15,4; lgr 11,5"
		     : : "d"(sp), "d"(fp), "i"(SYS_getppid) : "2", "4", "5");
#endif
	/* A call, so that there is a frame to read. */
	be_traced();
	keep_frame();
}

static void point_registers_at_traps(void)
{
	unsigned long right = (unsigned long)&right & -16;

	be_traced_with(rand() % 4 ? pick_trap() : right, rand() % 4 ? pick_trap() : right);
}

CASE(registers_in_traps)
{
	run_and_kill(point_registers_at_traps);
}

/* Never returns, so the frames above it are free to be overwritten. */
static __opaque void litter_stack(unsigned long *frames, size_t words)
{
	for (;; be_traced()) {
		const unsigned long places[] = {
			pick_trap(), pick_trap(), getauxval(AT_SYSINFO_EHDR), (unsigned long)frames,
			(unsigned long)printf, (unsigned long)litter_stack,
		};

		frames[rand() % words] = places[rand() % ARRAY_SIZE(places)] + rand() % 64 * 8;
	}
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

static void nest_signals(int sig)
{
	static int depth;

	be_traced();
	if (++depth < 80 && rand() % 50)
		raise(SIGUSR1);
	depth--;
}

static void take_signals(void)
{
	static char stack[1 << 21];
	const stack_t alternate = { .ss_sp = stack, .ss_size = sizeof(stack) };
	struct sigaction action = {
		.sa_handler = nest_signals,
		.sa_flags = SA_NODEFER | (rand() % 2 ? SA_ONSTACK : SA_SIGINFO),
	};
	const struct itimerval timer = { { 0, 20000 }, { 0, 1000 } };

	require(!sigaltstack(&alternate, NULL) && !sigaction(SIGUSR1, &action, NULL));

	/* On a slow machine, the timer's signals would nest faster than a handler starts. */
	action.sa_flags &= ~SA_NODEFER;
	require(!sigaction(SIGALRM, &action, NULL) && !setitimer(ITIMER_REAL, &timer, NULL));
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
		be_traced();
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

	be_traced();
	mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
	if (!fork())
		_exit(0);
	wait(NULL);
}

CASE(memory_pressure)
{
	run_and_kill(fill_memory);
}
