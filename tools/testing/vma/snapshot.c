// SPDX-License-Identifier: GPL-2.0
/*
 * The order of stores in mm/vma.c that mm/vma_snapshot.c relies on.
 *
 * Each operation runs with x86's trap flag set, so a signal handler takes snapshots after every
 * instruction, as an NMI could. That also shows that a reader never spins on the writer. It cannot
 * show a missing barrier, since the reader runs on the writer's CPU.
 */
#include "shared.h"

#include <linux/hash.h>
#include <signal.h>

#define BASE		0x100000UL
#define NR_PAGES	6
#define PAGE_AT(n)	(BASE + (n) * PAGE_SIZE)
#define PGOFF_AT(n)	(0x40UL + (n))

#define READ_ONLY	mk_vma_flags(VMA_READ_BIT, VMA_MAYREAD_BIT, VMA_GROWSDOWN_BIT)
#define TEXT		mk_vma_flags(VMA_READ_BIT, VMA_MAYREAD_BIT, VMA_EXEC_BIT)

static unsigned int perfect_hash(const void *vma);
static void *walk_and_race(struct ma_state *mas);
static void check_free(struct vm_area_struct *vma);
static void check_fput(void);

/* A writer is always active, and files have no count. */
#define mmap_lock_speculate_try_begin(...)	false
#define mmap_lock_speculate_retry(...)		true
#define file_ref_get(...)			true
#define atomic_fetch_inc			atomic_inc
#define hash_ptr(vma, ...)			perfect_hash(vma)
#define mas_walk(mas)				walk_and_race(mas)
#define vma_snapshot_invalidate			real_invalidate
#define CONFIG_UNWIND_USER
#define _LINUX_FS_H
#include "../../../mm/vma_snapshot.c"
#undef mas_walk

#include "../../../mm/vma_init.c"
#define vm_area_free(vma)			(check_free(vma), vm_area_free(vma))
#define fput(...)				check_fput()
#include "../../../mm/vma.c"
#undef vm_area_free

int sysctl_max_map_count = DEFAULT_MAX_MAP_COUNT;

static struct mm_struct mm;
static struct address_space own_contents, other_contents;
static const struct file_operations no_operations;
static struct file file = { .f_op = &no_operations };

/* What each page had before the operation. */
static struct {
	struct vm_area_struct	*vma;
	struct vma_seq		seq;
} before[NR_PAGES];

static const char *failure;
static unsigned long nr_steps;
static int nr_fputs;
static bool is_unmapping, is_racing;

int attach_vma(struct mm_struct *mm, struct vm_area_struct *vma)
{
	return vma_link(mm, vma);
}

static void expect(bool condition, const char *otherwise)
{
	if (!condition && !failure)
		failure = otherwise;
}

/* A collision would look like a removal. */
static unsigned int perfect_hash(const void *vma)
{
	static const void *known[1 << REMOVALS_BITS];
	unsigned int i = 0;

	while (known[i] && known[i] != vma)
		i++;
	known[i] = vma;
	return i;
}

/*
 * The worst that other threads can do: each walk of the tree finds the VMA, but in between it is
 * unmapped and its file's memory is reused for a file that the process has never mapped.
 */
static void *walk_and_race(struct ma_state *mas)
{
	struct vm_area_struct *vma = mas_walk(mas);

	if (is_racing) {
		vma_snapshot_invalidate(vma);
		file.f_mapping = &other_contents;
	}
	return vma;
}

static bool is_invalidated(int page)
{
	return before[page].vma && vma_seq_retry(&mm, &before[page].seq);
}

static void check_free(struct vm_area_struct *vma)
{
	for (int page = 0; page < NR_PAGES; page++)
		expect(before[page].vma != vma || is_invalidated(page),
		       "a VMA was freed before its snapshots were invalidated");
}

static void check_fput(void)
{
	int invalidated = 0;

	for (int page = 0; page < NR_PAGES; page++)
		invalidated += is_invalidated(page) &&
			       (!page || before[page].vma != before[page - 1].vma);
	expect(++nr_fputs <= invalidated, "a file was put before its snapshots were invalidated");
}

static void check_step(int signal)
{
	nr_steps++;

	for (int page = 0; page < NR_PAGES; page++) {
		struct vma_snapshot copy;

		if (vma_snapshot_take(&mm, PAGE_AT(page), &copy)) {
			expect(is_unmapping || !before[page].vma, "a mapped page was not found");
			continue;
		}

		expect(copy.is_moving ||
		       copy.offset + PAGE_AT(page) - copy.start == PGOFF_AT(page) << PAGE_SHIFT,
		       "a snapshot has the wrong offset");
		expect(copy.seq.counter != before[page].seq.counter || !is_invalidated(page),
		       "a VMA was invalidated while it was in the tree");
	}
}

static noinline void toggle_trap_flag(void)
{
	asm volatile("pushfq; xorq $0x100, (%%rsp); popfq" ::: "memory", "cc");
}

static void map(int first, int end, vma_flags_t flags)
{
	struct vm_area_struct *vma = alloc_vma(&mm, PAGE_AT(first), PAGE_AT(end),
					       PAGE_AT(first) >> PAGE_SHIFT, flags);

	vma->vm_file = &file;
	vma->vm_ops = &vma_dummy_vm_ops;
	vma->vm_pgoff = PGOFF_AT(first);
	assert(!attach_vma(&mm, vma));
	vm_stat_account(&mm, vma->vm_flags, end - first);
}

static struct vm_area_struct *vma_at(int page)
{
	return mtree_load(&mm.mm_mt, PAGE_AT(page));
}

static void start_stepping(void)
{
	for (int page = 0; page < NR_PAGES; page++) {
		struct vma_snapshot copy = {};

		vma_snapshot_take(&mm, PAGE_AT(page), &copy);
		before[page].vma = vma_at(page);
		before[page].seq = copy.seq;
	}
	toggle_trap_flag();
}

static void stop_stepping(bool succeeded, int nr_vmas)
{
	toggle_trap_flag();
	expect(succeeded && mm.map_count == nr_vmas, "the operation has not had its effect");
	expect(nr_steps, "nothing was single-stepped");
}

/* As mprotect() does, which leaves @nr_vmas. */
static void protect(int first, int end, vma_flags_t flags, int nr_vmas)
{
	VMA_ITERATOR(vmi, &mm, PAGE_AT(first));
	struct vm_area_struct *vma = vma_at(first), *prev = vma_at(first - 1);

	vma_iter_load(&vmi);
	start_stepping();
	vma = vma_modify_flags(&vmi, prev, vma, PAGE_AT(first), PAGE_AT(end), &flags);
	stop_stepping(!IS_ERR(vma), nr_vmas);
}

static void unmap(int first, int end, int nr_vmas)
{
	VMA_ITERATOR(vmi, &mm, PAGE_AT(first));

	is_unmapping = true;
	start_stepping();
	stop_stepping(!do_vmi_munmap(&vmi, &mm, PAGE_AT(first), (end - first) * PAGE_SIZE, NULL,
				     false), nr_vmas);
}

static void split_twice(void)
{
	map(0, 6, TEXT);
	protect(2, 4, READ_ONLY, 3);
}

static void merge_moves_the_start_up(void)
{
	map(0, 2, READ_ONLY);
	map(2, 6, TEXT);
	protect(2, 4, READ_ONLY, 2);
}

static void merge_moves_the_start_down(void)
{
	map(0, 4, TEXT);
	map(4, 6, READ_ONLY);
	protect(2, 4, READ_ONLY, 2);
}

static void merge_removes_the_lower_vma(void)
{
	map(0, 2, TEXT);
	map(2, 6, READ_ONLY);
	protect(0, 2, READ_ONLY, 1);
}

static void merge_removes_two_vmas(void)
{
	map(0, 2, READ_ONLY);
	map(2, 4, TEXT);
	map(4, 6, READ_ONLY);
	protect(2, 4, READ_ONLY, 1);
}

static void unmap_two_vmas(void)
{
	map(0, 2, READ_ONLY);
	map(2, 4, TEXT);
	map(4, 6, READ_ONLY);
	unmap(0, 4, 1);
}

static void grow_downwards(void)
{
	static struct anon_vma anon_vma = { .root = &anon_vma };
	struct vm_area_struct *vma;

	map(3, 6, READ_ONLY);
	vma = vma_at(3);
	vma->anon_vma = &anon_vma;
	start_stepping();
	stop_stepping(!expand_downwards(vma, PAGE_AT(1)), 1);
}

static void reuse_between_two_looks(void)
{
	struct vma_snapshot copy;

	map(0, 6, TEXT);
	is_racing = true;
	expect(vma_snapshot_take(&mm, BASE, &copy) == -EAGAIN, "a snapshot has another file");
}

#define CASE(name)	{ #name, name }

static const struct {
	const char	*name;
	void		(*run)(void);
} cases[] = {
	CASE(split_twice), CASE(merge_moves_the_start_up), CASE(merge_moves_the_start_down),
	CASE(merge_removes_the_lower_vma), CASE(merge_removes_two_vmas), CASE(unmap_two_vmas),
	CASE(grow_downwards), CASE(reuse_between_two_looks),
};

static bool passes(void (*run)(void))
{
	VMA_ITERATOR(vmi, &mm, 0);

	memset(before, 0, sizeof(before));
	memset(&mm, 0, sizeof(mm));
	mt_init_flags(&mm.mm_mt, MT_FLAGS_ALLOC_RANGE | MT_FLAGS_LOCK_EXTERN | MT_FLAGS_USE_RCU);
	file.f_mapping = &own_contents;
	failure = NULL;
	nr_steps = nr_fputs = 0;
	is_unmapping = is_racing = false;

	rcu_read_lock();
	run();
	rcu_read_unlock();

	cleanup_mm(&mm, &vmi);
	return !failure;
}

int main(void)
{
	int failures = 0;

	maple_tree_init();
	vma_state_init();
	rcu_register_thread();
	/* Starting this thread blocks signals, which is fatal under the trap flag. */
	get_default_call_rcu_data();
	vma_snapshot_enable();
	current->mm = &mm;
	signal(SIGTRAP, check_step);

	printf("TAP version 13\n1..%zu\n", ARRAY_SIZE(cases));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		if (!passes(cases[i].run)) {
			printf("# %s\nnot ", failure);
			failures++;
		}
		printf("ok %zu %s\n# %lu instructions\n", i + 1, cases[i].name, nr_steps);
	}

	rcu_barrier();
	return !!failures;
}
