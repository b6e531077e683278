// SPDX-License-Identifier: GPL-2.0
/*
 * Memory, files and traces for the tests.
 */
#include <linux/fadvise.h>
#include <linux/file.h>
#include <linux/fs_context.h>
#include <linux/kthread.h>
#include <linux/magic.h>
#include <linux/mount.h>
#include <linux/pagemap.h>
#include <linux/pseudo_fs.h>
#include <linux/sched/mm.h>
#include <linux/shmem_fs.h>
#include <linux/slab.h>
#include <linux/unwind_user_tracer.h>
#include <linux/vmalloc.h>

#include "../user/io/wait.h"
#include "../user/walk/walk.h"
#include "fixture.h"

KUNIT_DEFINE_ACTION_WRAPPER(free_memory, vfree, const void *);
KUNIT_DEFINE_ACTION_WRAPPER(close_file, fput, struct file *);
KUNIT_DEFINE_ACTION_WRAPPER(unmount, kern_unmount, struct vfsmount *);
KUNIT_DEFINE_ACTION_WRAPPER(put_mm, mmput, struct mm_struct *);

/* Return: zeroed memory that starts a page, however large. */
void *unwind_test_alloc(struct kunit *test, size_t size)
{
	void *memory = vzalloc(size);

	KUNIT_ASSERT_NOT_NULL(test, memory);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, free_memory, memory), 0);
	return memory;
}

/* Make a private mapping, which is anonymous without @file, and anywhere if @addr is 0. */
unsigned long unwind_test_map(struct kunit *test, struct file *file, unsigned long addr,
			      unsigned long size, unsigned long prot, unsigned long offset)
{
	unsigned long flags = MAP_PRIVATE | (file ? 0 : MAP_ANONYMOUS) | (addr ? MAP_FIXED : 0);

	KUNIT_ASSERT_EQ(test, kunit_attach_mm(), 0);
	addr = vm_mmap(file, addr, size, prot, flags, offset);
	KUNIT_ASSERT_FALSE(test, IS_ERR_VALUE(addr));
	return addr;
}

/* Move to a new, empty address space. Return: the old one, which now is another process's. */
struct mm_struct *unwind_test_leave_mm(struct kunit *test)
{
	struct mm_struct *mm = current->mm;

	kthread_unuse_mm(mm);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, put_mm, mm), 0);
	KUNIT_ASSERT_EQ(test, kunit_attach_mm(), 0);
	return mm;
}

/* Return: a file that is one hole. */
struct file *unwind_test_tmpfs_file(struct kunit *test, loff_t size)
{
	struct file *file = shmem_kernel_file_setup("unwind", size,
						    mk_vma_flags(VMA_NORESERVE_BIT));

	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, file);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_file, file), 0);
	return file;
}

void unwind_test_write(struct kunit *test, struct file *file, loff_t pos, const void *data,
		       size_t size)
{
	KUNIT_ASSERT_EQ(test, kernel_write(file, data, size, &pos), size);
}

struct disk_file {
	struct kunit		*test;
	struct unwind_test_disk	*disk;
	struct file		*file;
	const void		*data;
	struct completion	released;
};

static int read_disk_folio(struct file *file, struct folio *folio)
{
	const struct disk_file *self = folio->mapping->host->i_private;
	int err;

	wait_for_completion(&self->disk->spinning);

	if (!atomic_read(&self->disk->lock_holders))
		atomic_inc(&self->disk->unlocked_reads);

	err = self->disk->err;
	if (!err)
		memcpy_to_folio(folio, 0, self->data + folio_pos(folio), folio_size(folio));
	folio_end_read(folio, !err);
	return err;
}

static int release_disk_file(struct inode *inode, struct file *file)
{
	struct disk_file *self = inode->i_private;

	complete(&self->released);
	return 0;
}

static const struct address_space_operations disk_aops = {
	.read_folio	= read_disk_folio,
};

static const struct file_operations disk_fops = {
	.mmap_prepare	= generic_file_readonly_mmap_prepare,
	.release	= release_disk_file,
};

static int advise_cluster_file(struct file *file, loff_t pos, loff_t len, int advice)
{
	const struct disk_file *self = file_inode(file)->i_private;
	int err;

	atomic_inc(&self->disk->lock_holders);
	err = generic_fadvise(file, pos, len, advice);
	atomic_dec(&self->disk->lock_holders);
	return err;
}

static ssize_t read_cluster_file(struct kiocb *kiocb, struct iov_iter *iter)
{
	const struct disk_file *self = file_inode(kiocb->ki_filp)->i_private;
	ssize_t ret;

	atomic_inc(&self->disk->lock_holders);
	ret = generic_file_read_iter(kiocb, iter);
	atomic_dec(&self->disk->lock_holders);
	return ret;
}

static const struct file_operations cluster_fops = {
	.fadvise	= advise_cluster_file,
	.read_iter	= read_cluster_file,
	.mmap_prepare	= generic_file_readonly_mmap_prepare,
	.release	= release_disk_file,
};

static int init_disk_context(struct fs_context *context)
{
	return init_pseudo(context, RAMFS_MAGIC) ? 0 : -ENOMEM;
}

static struct file_system_type disk_type = {
	.name		 = "unwind_test",
	.init_fs_context = init_disk_context,
	.kill_sb	 = kill_anon_super,
};

struct unwind_test_disk *unwind_test_disk(struct kunit *test)
{
	struct unwind_test_disk *disk = kunit_kzalloc(test, sizeof(*disk), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, disk);
	init_completion(&disk->spinning);

	disk->mount = kern_mount(&disk_type);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, disk->mount);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, unmount, disk->mount), 0);

	disk->mount->mnt_sb->s_iflags &= ~SB_I_NOEXEC;
	/* Without one, fadvise() reads nothing. */
	KUNIT_ASSERT_EQ(test, super_setup_bdi(disk->mount->mnt_sb), 0);
	return disk;
}

/* So every test with such a file also shows that no fetch has kept a reference. */
static void close_disk_file(void *argument)
{
	struct disk_file *self = argument;

	if (!completion_done(&self->disk->spinning))
		complete_all(&self->disk->spinning);
	__fput_sync(self->file);
	KUNIT_EXPECT_GT(self->test, wait_for_completion_timeout(&self->released, TEST_TIMEOUT), 0);
}

/* Return: a file with no page in memory. @data is whole pages, and is not copied. */
struct file *unwind_test_disk_file(struct kunit *test, struct unwind_test_disk *disk,
				   const void *data, size_t size)
{
	struct disk_file *self = kunit_kzalloc(test, sizeof(*self), GFP_KERNEL);
	struct inode *inode;

	KUNIT_ASSERT_NOT_NULL(test, self);
	*self = (struct disk_file) { .test = test, .disk = disk, .data = data };
	init_completion(&self->released);

	inode = new_inode(disk->mount->mnt_sb);
	KUNIT_ASSERT_NOT_NULL(test, inode);
	inode->i_ino = get_next_ino();
	inode->i_mode = S_IFREG | 0555;
	inode->i_size = size;
	inode->i_private = self;
	inode->i_mapping->a_ops = &disk_aops;

	self->file = alloc_file_pseudo(inode, disk->mount, "file", O_RDONLY,
				       disk->is_clustered ? &cluster_fops : &disk_fops);
	if (IS_ERR(self->file))
		iput(inode);
	KUNIT_ASSERT_NOT_ERR_OR_NULL(test, self->file);
	KUNIT_ASSERT_EQ(test, kunit_add_action_or_reset(test, close_disk_file, self), 0);
	return self->file;
}

/* Only the architecture knows where in @regs a DWARF register is, so try each word. */
static void set_reg(struct pt_regs *regs, unsigned int reg, unsigned long value)
{
	const struct unwind_user_state state = { .regs = regs, .abi = NATIVE_ABI };

	for (unsigned long *word = (void *)regs; word < (unsigned long *)(regs + 1); word++) {
		unsigned long old = *word, found = 0;

		*word = value;
		if (!arch_unwind_user_reg(&state, reg, &found) && found == value && value)
			return;
		*word = old;
	}
}

enum unwind_user_outcome unwind_test_walk(struct unwind_test_trace *trace,
					  enum unwind_test_mode mode)
{
	/* As on a CPU, each trace starts with the objects of the last, of whichever test. */
	static struct unwind_walk last_walk, *const walk = &last_walk;
	const struct unwind_remote remote = { .task = current, .mm = current->mm };
	struct unwind_stacktrace found = { .entries = trace->entries };
	struct unwind_held_page held[UNWIND_HELD_PAGES];
	enum unwind_user_outcome outcome;
	struct unwind_waiter waiter;
	struct pt_regs regs = {};

	set_reg(&regs, NATIVE_ABI->pc, trace->want[0]);
	set_reg(&regs, NATIVE_ABI->sp, trace->sp);
	set_reg(&regs, NATIVE_ABI->fp, trace->fp);
	if (NATIVE_ABI->has_link_register)
		set_reg(&regs, NATIVE_ABI->ra, trace->link);
	if (trace->reg_value)
		set_reg(&regs, trace->reg, trace->reg_value);

	unwind_user_prepare();
	unwind_waiter_init(&waiter);
	if (mode == IMMEDIATE)
		unwind_io_init(&walk->io, NATIVE_ABI, NULL, NULL, UNWIND_IMMEDIATE_BUDGET);
	else
		unwind_io_init(&walk->io, NATIVE_ABI, &waiter, mode == REMOTE ? &remote : NULL,
			       UNWIND_DEFERRED_BUDGET);
	unwind_held_pages_init(held);
	walk->io.held = mode == IMMEDIATE ? held : NULL;
	outcome = unwind_walk(walk, &regs, &found, trace->room ?: TEST_MAX_FRAMES);
	for (int i = 0; i < UNWIND_HELD_PAGES; i++)
		filemap_peek_destroy(&held[i].peek);
	unwind_return_pages(&waiter.borrowed);

	trace->nr = found.nr;
	trace->stats = walk->stats;
	trace->work_left = walk->io.work_left;
	return outcome;
}

/* Return: whether immediate traces get what they ask workers for, and then reach the end. */
bool unwind_test_becomes_whole(struct unwind_test_trace *trace)
{
	unsigned long deadline = jiffies + TEST_TIMEOUT;

	while (unwind_test_walk(trace, IMMEDIATE) != UNWIND_USER_OUTERMOST) {
		if (time_after(jiffies, deadline))
			return false;
		schedule_timeout_uninterruptible(1);
	}
	return true;
}
