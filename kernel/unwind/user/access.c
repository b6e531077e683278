// SPDX-License-Identifier: GPL-2.0
/*
 * Reads of the traced task's memory, and the policy on faulting it in.
 *
 * A whole trace runs with page faults disabled, so that no read can block
 * before this file has looked at what it would block on.
 */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/userfaultfd_k.h>

#include "access.h"

/* A fault may drop the lock to wait for I/O, and reclaim may win a race. */
#define MAX_FAULTS_PER_PAGE	3

static bool may_fault_in(struct vm_area_struct *vma)
{
	if (!vma || !(vma->vm_flags & VM_READ))
		return false;

	/* Devices have side effects, and a userfaultfd handler may never answer. */
	return !(vma->vm_flags & (VM_IO | VM_PFNMAP)) && !userfaultfd_armed(vma);
}

/* A task that has begun to exit gets no more signals, so nothing could end its wait. */
static bool is_dying(void)
{
	return (current->flags & (PF_EXITING | PF_POSTCOREDUMP)) ||
	       (READ_ONCE(current->signal->flags) & SIGNAL_GROUP_EXIT) ||
	       fatal_signal_pending(current);
}

/*
 * Not get_user() or fixup_user_fault(): both would fault after a moment without
 * the lock, in which another thread can replace the VMA that was checked.
 */
static int fault_in(struct unwind_memory *mem, unsigned long addr, bool tried)
{
	unsigned int flags = FAULT_FLAG_ALLOW_RETRY | FAULT_FLAG_KILLABLE;
	struct mm_struct *mm = current->mm;
	vm_fault_t ret = VM_FAULT_SIGSEGV;
	struct vm_area_struct *vma;

	if (is_dying())
		return -EFAULT;
	if (!mem->faults_left)
		return -E2BIG;
	mem->faults_left--;

	if (tried)
		flags |= FAULT_FLAG_TRIED;

	if (mmap_read_lock_killable(mm))
		return -EFAULT;
	vma = vma_lookup(mm, addr);
	if (may_fault_in(vma)) {
		pagefault_enable();
		ret = handle_mm_fault(vma, addr, flags, NULL);
		pagefault_disable();
	}
	if (!(ret & (VM_FAULT_RETRY | VM_FAULT_COMPLETED)))
		mmap_read_unlock(mm);

	return ret & VM_FAULT_ERROR ? -EFAULT : 0;
}

static int read_in_page(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	unsigned int faults = 0;
	int err;

	while (copy_from_user_nofault(dst, (const void __user *)addr, len)) {
		if (faults == MAX_FAULTS_PER_PAGE)
			return -EFAULT;
		err = fault_in(mem, addr, faults++);
		if (err)
			return err;
	}
	return 0;
}

int unwind_user_read(struct unwind_memory *mem, void *dst, unsigned long addr, u32 len)
{
	u64 work = (u64)len + UNWIND_READ_OVERHEAD;

	if (work > mem->work_left)
		return -E2BIG;
	mem->work_left -= work;

	addr = untagged_addr(addr);
	while (len) {
		u32 chunk = umin(len, PAGE_SIZE - offset_in_page(addr));
		int err = read_in_page(mem, dst, addr, chunk);

		if (err)
			return err;
		dst += chunk;
		addr += chunk;
		len -= chunk;
	}
	return 0;
}

int unwind_user_peek(const struct unwind_user_state *state, void *dst,
		     unsigned long addr, u32 len)
{
	return unwind_user_read(state->mem, dst, addr, len);
}

int unwind_user_peek_word(const struct unwind_user_state *state, unsigned long addr,
			  unsigned long *word)
{
	u32 half = 0;
	int err;

	if (state->abi->word_size == sizeof(*word)) {
		if (unwind_user_try_read(state->mem, word, addr, sizeof(*word)))
			return 0;
		return unwind_user_peek(state, word, addr, sizeof(*word));
	}

	err = unwind_user_peek(state, &half, (u32)addr, sizeof(half));
	*word = half;
	return err;
}
