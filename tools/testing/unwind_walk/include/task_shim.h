/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the state machine needs from the kernel, for one thread on x86-64.
 * The kernel headers that would declare it are empty in this build.
 */
#ifndef _TOOLS_UNWIND_TASK_SHIM_H
#define _TOOLS_UNWIND_TASK_SHIM_H

#include <assert.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include <asm/barrier.h>
#include <linux/bits.h>
#include <linux/err.h>
#include <linux/kconfig.h>
#include <linux/kernel.h>
#include <linux/stddef.h>
#include <linux/unaligned.h>

#undef static_assert
#define static_assert(condition, ...)	_Static_assert(condition, #condition)
#define struct_group_tagged(tag, name, members...) \
	__struct_group(tag, name, /* no attributes */, members)
#define array_index_nospec(index, ...)	(index)
#define umin(a, b)			min_t(u64, a, b)
#define PT_GNU_SFRAME			0x6474e554
#define U32_MAX				UINT32_MAX
#define U64_MAX				UINT64_MAX
#define notrace
#define __read_mostly

#define PAGE_SHIFT			12
#define PAGE_SIZE			(1UL << PAGE_SHIFT)
#define offset_in_page(addr)		((addr) % PAGE_SIZE)
#define untagged_addr(addr)		(addr)

#define kvzalloc_obj(object, ...)	calloc(1, sizeof(object))
#define kvfree				free
#define get_random_u32_below(limit)	(rand() % (limit))
#define cmpxchg				__sync_val_compare_and_swap
#define nothing(...)			do { } while (0)

/* Locks */

#define spinlock_t			int
#define seqlock_t			int
#define guard(...)			(void)
#define spin_trylock(...)		true
#define read_seqbegin(...)		0
#define read_seqretry(lock, seq)	(*(lock) != (seq))
#define mmap_read_lock_killable(...)	0
#define spin_lock_init			nothing
#define spin_unlock			nothing
#define seqlock_init			nothing
#define read_seqlock_excl		nothing
#define read_sequnlock_excl		nothing
#define write_seqlock			nothing
#define write_sequnlock			nothing
#define mmap_read_unlock		nothing
#define vma_end_read			nothing

/* The address space */

enum { VM_READ = 1, VM_EXEC = 4, VM_IO = 8, VM_PFNMAP = 16 };
enum { FAULT_FLAG_ALLOW_RETRY = 1, FAULT_FLAG_KILLABLE = 2, FAULT_FLAG_TRIED = 4 };
enum { VM_FAULT_SIGSEGV = 1, VM_FAULT_ERROR = 1, VM_FAULT_RETRY = 2, VM_FAULT_COMPLETED = 4 };

#define ktime_t		s64
#define vm_fault_t	u32

struct inode {
	u64 i_ino;
	u32 i_generation;
	struct { u32 s_dev; } i_sb[1];
};

struct vm_area_struct {
	unsigned long		vm_start, vm_end, vm_pgoff, vm_flags;
	struct inode		*vm_file;
	struct mm_struct	*vm_mm;
};

struct mm_struct {
	struct unwind_user_mm	*unwind_user;
	unsigned long		start_stack;
	unsigned int		lock_seq;
	int			map_count;
	struct vm_area_struct	vmas[256];	/* sorted */
};

struct vma_iterator {
	struct mm_struct	*mm;
	unsigned long		addr;
	int			index;
};

#define vma_iter_init(vmi, mm, addr)	(*(vmi) = (struct vma_iterator) { mm, addr })
#define file_inode(file)		(file)
#define inode_get_ctime(...)		0
#define timespec64_to_ktime(time)	(time)
#define vma_is_anonymous(vma)		(!(vma)->vm_file)
#define userfaultfd_armed(...)		false
#define lock_vma_under_rcu		vma_lookup
#define mmap_lock_speculate_try_begin(mm, seq)	(!((*(seq) = (mm)->lock_seq) & 1))

static inline struct vm_area_struct *vma_find(struct vma_iterator *vmi, unsigned long end)
{
	for (; vmi->index < vmi->mm->map_count; vmi->index++) {
		struct vm_area_struct *vma = &vmi->mm->vmas[vmi->index];

		if (vma->vm_end > vmi->addr)
			return vma->vm_start < end ? vma : NULL;
	}
	return NULL;
}

static inline struct vm_area_struct *vma_prev(struct vma_iterator *vmi)
{
	return vmi->index ? &vmi->mm->vmas[--vmi->index] : NULL;
}

static inline struct vm_area_struct *vma_lookup(struct mm_struct *mm, unsigned long addr)
{
	struct vma_iterator vmi = { mm, addr };

	return vma_find(&vmi, addr + 1);
}

/* The task */

enum { PF_EXITING = 1, PF_KTHREAD = 2, PF_POSTCOREDUMP = 4 };
enum { SIGNAL_GROUP_EXIT = 1 };

#define X86_REGS(type) \
	struct { type ax, bx, cx, dx, si, di, bp, sp, ip, r8, r9, r10, r11, r12, r13, r14, r15; }

struct pt_regs {
	X86_REGS(unsigned long);
	int	syscall_nr;
	bool	is_32bit;
};

struct task_struct {
	struct pt_regs		regs;
	struct mm_struct	*mm;
	unsigned int		flags;
	struct { unsigned int flags; } signal[1];
};

extern struct task_struct the_task;

#define current				(&the_task)
#define task_pt_regs(task)		(&(task)->regs)
#define user_mode(...)			true
#define user_64bit_mode(regs)		(!(regs)->is_32bit)
#define syscall_get_nr(...)		(current->regs.syscall_nr)
#define fatal_signal_pending(...)	false
#define is_uprobe_at_func_entry(...)	false
#define cond_resched			nothing
#define might_fault			nothing
#define pagefault_disable		nothing
#define pagefault_enable		nothing
#define trace_unwind_user_end(trace, stats, outcome) \
	((void)(trace), (void)(stats), (void)(outcome))

/* No real signal frame is crossed here, so the layouts need not be the kernel's. */
struct sigcontext_64 { X86_REGS(u64); };
struct sigcontext_32 { X86_REGS(u32); };
struct rt_sigframe { u64 pretcode; struct { struct sigcontext_64 uc_mcontext; } uc; };

/* User memory. Each program defines these two. */

long copy_from_user_nofault(void *dst, const void *src, size_t size);
vm_fault_t handle_mm_fault(struct vm_area_struct *vma, unsigned long addr, unsigned int flags,
			   struct pt_regs *regs);

#define scoped_user_read_access(...)
#define scoped_user_read_access_size(...)

#ifdef OWN_MEMORY
#define load_from_user(x, ptr)	((x) = get_unaligned(ptr), 0)
#else
#define load_from_user(x, ptr)	copy_from_user_nofault(&(x), ptr, sizeof(x))
#endif

#define get_user		load_from_user
#define unsafe_get_user(x, ptr, label)	unsafe_op_wrap(load_from_user(x, ptr), label)

#endif /* _TOOLS_UNWIND_TASK_SHIM_H */
