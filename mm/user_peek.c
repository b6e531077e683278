// SPDX-License-Identifier: GPL-2.0
/*
 * Find the page that a process has at an address, without a fault.
 *
 * A fault would map the page, create one where there is none, and charge the process for
 * it, with reclaim or the OOM killer if need be. GUP does the same.
 */
#include <linux/hugetlb.h>
#include <linux/leafops.h>
#include <linux/mempolicy.h>
#include <linux/mm.h>
#include <linux/mmu_context.h>
#include <linux/nospec.h>
#include <linux/pagemap.h>
#include <linux/peek.h>
#include <linux/secretmem.h>
#include <linux/swap.h>
#include <linux/userfaultfd_k.h>

#include "internal.h"
#include "swap.h"

static bool is_readable_ram(vm_flags_t flags)
{
	return (flags & (VM_READ | VM_IO | VM_PFNMAP | VM_MIXEDMAP)) == VM_READ;
}

static bool may_peek(struct vm_area_struct *vma)
{
	if (!is_readable_ram(vma->vm_flags))
		return false;

	/* The last one checks the current task's protection keys, if the memory is its own. */
	return !is_vm_hugetlb_page(vma) && !vma_is_dax(vma) && !vma_is_secretmem(vma) &&
	       arch_vma_access_permitted(vma, false, false, false);
}

static struct page *get_mapped_page(struct page *page)
{
	if (!page || is_zone_device_page(page) || PageHWPoison(page))
		return ERR_PTR(-EFAULT);

	get_page(page);
	return page;
}

/* Takes over the reference to @folio, which is from the page cache or the swap cache. */
static struct page *get_cached_page(struct folio *folio, pgoff_t index)
{
	int err = -ENOENT;

	if (IS_ERR_OR_NULL(folio))
		return ERR_PTR(err);

	if (folio_contain_hwpoisoned_page(folio))
		err = -EFAULT;
	else if (folio_test_uptodate(folio))
		return folio_file_page(folio, index);

	folio_put(folio);
	return ERR_PTR(err);
}

/* The page table has nothing, so the process would see the file's page. */
static struct page *peek_unmapped(struct vm_area_struct *vma, unsigned long addr)
{
	struct address_space *mapping;
	struct folio *folio;
	pgoff_t index;

	if (vma_is_anonymous(vma) || !vma->vm_file || userfaultfd_armed(vma) ||
	    !filemap_can_peek(vma->vm_file->f_mapping))
		return ERR_PTR(-EFAULT);

	mapping = vma->vm_file->f_mapping;
	index = linear_page_index(vma, addr);

	folio = filemap_get_entry(mapping, index);
	if (!folio)
		return ERR_PTR(-EFAULT);
	return xa_is_value(folio) ? ERR_PTR(-ENOENT) : get_cached_page(folio, index);
}

/* Return: as peek_user_page(), or NULL if the entry is empty. */
static struct page *peek_pte(struct vm_area_struct *vma, pmd_t *pmd, unsigned long addr,
			     swp_entry_t *swap)
{
	struct page *page = NULL;
	softleaf_t entry;
	spinlock_t *ptl;
	pte_t *ptep, pte;

	ptep = pte_offset_map_lock(vma->vm_mm, pmd, addr, &ptl);
	if (!ptep)
		return ERR_PTR(-EBUSY);

	pte = ptep_get(ptep);
	entry = softleaf_from_pte(pte);

	if (pte_present(pte)) {
		page = get_mapped_page(vm_normal_page(vma, addr, pte));
	} else if (softleaf_is_swap(entry)) {
		*swap = entry;
		page = get_cached_page(swap_cache_get_folio(entry), swp_offset(entry));
	} else if (!pte_none(pte)) {
		page = ERR_PTR(softleaf_is_migration(entry) ? -EBUSY : -EFAULT);
	}

	pte_unmap_unlock(ptep, ptl);
	return page;
}

static struct page *peek_huge_pmd(struct vm_area_struct *vma, pmd_t *pmd, unsigned long addr)
{
	spinlock_t *ptl = pmd_lock(vma->vm_mm, pmd);
	struct page *page = ERR_PTR(-EBUSY);
	pmd_t entry = pmdp_get(pmd);

	if (IS_ENABLED(CONFIG_TRANSPARENT_HUGEPAGE) && pmd_present(entry) && pmd_leaf(entry)) {
		page = vm_normal_page_pmd(vma, addr, entry);
		page = get_mapped_page(page ? page + pte_index(addr) : NULL);
	}

	spin_unlock(ptl);
	return page;
}

static struct page *peek_in_vma(struct vm_area_struct *vma, unsigned long addr, swp_entry_t *swap)
{
	struct page *page;
	pmd_t *pmd, entry;

	if (!vma || !may_peek(vma))
		return ERR_PTR(-EFAULT);

	pmd = mm_find_pmd(vma->vm_mm, addr);
	if (!pmd)
		return peek_unmapped(vma, addr);

	entry = pmdp_get_lockless(pmd);
	if (pmd_none(entry))
		page = NULL;
	else if (!pmd_present(entry) || pmd_leaf(entry))
		page = peek_huge_pmd(vma, pmd, addr);
	else
		page = peek_pte(vma, pmd, addr, swap);

	return page ?: peek_unmapped(vma, addr);
}

/**
 * peek_user_page - get the page that a process would read at an address
 * @mm: its address space, of which the caller is a user
 * @addr: the address
 * @swap: receives the page's place in swap, or zero if it is not an anonymous page there
 *
 * Context: Process context. This waits for neither the mmap lock nor a device.
 * Return: the page with a reference, or an error pointer: -ENOENT if it has to be read from
 * @swap or from its file first, -EBUSY if it is worth trying again soon, or -EFAULT if there
 * is no page or the task may not read it.
 */
struct page *peek_user_page(struct mm_struct *mm, unsigned long addr, swp_entry_t *swap)
{
	struct vm_area_struct *vma = lock_vma_under_rcu(mm, addr);
	struct page *page;

	swap->val = 0;
	if (vma) {
		page = peek_in_vma(vma, addr, swap);
		vma_end_read(vma);
		return page;
	}

	/* Most addresses that get here are junk. Those are not worth another try. */
	scoped_guard(rcu) {
		if (!vma_lookup(mm, addr))
			return ERR_PTR(-EFAULT);
	}

	if (!mmap_read_trylock(mm))
		return ERR_PTR(-EBUSY);
	page = peek_in_vma(vma_lookup(mm, addr), addr, swap);
	mmap_read_unlock(mm);
	return page;
}

/**
 * peek_anon_user_allowed - may peek_anon_user_hold() be used in a VMA?
 * @flags: the VMA's flags
 *
 * The VMA has to decide, because a page table entry that NUMA balancing has marked is like one of
 * PROT_NONE, and has lost its protection key. So ask about the entry that a fault would restore.
 *
 * Context: Any, including NMI.
 * Return: whether it is ordinary memory, and readable with the current task's protection keys.
 */
bool peek_anon_user_allowed(vm_flags_t flags)
{
	return is_readable_ram(flags) &&
	       pte_access_permitted(pfn_pte(0, vm_get_page_prot(flags)), false);
}

/*
 * Interrupts are off, which keeps page tables from being freed, as it does for GUP-fast.
 * Return: the page at @addr, whatever its protection, or NULL.
 */
static struct page *find_page_lockless(struct mm_struct *mm, unsigned long addr)
{
	pgd_t *pgdp = pgd_offset(mm, addr), pgd = pgdp_get(pgdp);
	p4d_t *p4dp, p4d;
	pud_t *pudp, pud;
	pte_t *ptep, pte;
	pmd_t pmd;

	if (!pgd_present(pgd))
		return NULL;

	p4dp = p4d_offset_lockless(pgdp, pgd, addr);
	p4d = p4dp_get(p4dp);
	if (!p4d_present(p4d))
		return NULL;

	pudp = pud_offset_lockless(p4dp, p4d, addr);
	pud = pudp_get(pudp);
	if (!pud_present(pud) || pud_leaf(pud))
		return NULL;

	pmd = pmdp_get_lockless(pmd_offset_lockless(pudp, pud, addr));
	if (!pmd_present(pmd))
		return NULL;
	if (pmd_leaf(pmd))
		return pmd_special(pmd) ? NULL : pmd_page(pmd) + pte_index(addr);

	ptep = pte_offset_map(&pmd, addr);
	if (!ptep)
		return NULL;
	/*
	 * Not ptep_get_lockless(). On arm64 that spins until all entries of a contpte block agree,
	 * and their writer may be the very code that this has interrupted. Without the lock,
	 * ptep_get() can be wrong only about the accessed and dirty bits, which are not used here.
	 */
	BUILD_BUG_ON(IS_ENABLED(CONFIG_GUP_GET_PXX_LOW_HIGH));
	pte = ptep_get(ptep);
	pte_unmap(ptep);

	return pte_present(pte) && !pte_special(pte) ? pte_page(pte) : NULL;
}

/**
 * peek_anon_user_hold - find a page of anonymous or shared memory, without a lock
 * @peek: holds the page until the next call, or until filemap_peek_end()
 * @mm: the current task's address space or, with CONFIG_MMU_GATHER_RCU_TABLE_FREE, any that
 *	the caller is a user of
 * @addr: an address in a VMA that peek_anon_user_allowed() has agreed to
 *
 * This serves for another process, even while that holds its mmap lock. It also serves for the
 * current one where an access would fault only to be noticed: on a NUMA hint or, without
 * arch_has_hw_pte_young(), on a page that has not been used lately. After fork(), that is every
 * page of the child. The entry stays as it is, so the task's own next access is still noticed.
 *
 * Context: Any, including NMI. This never spins.
 * Return: the kernel's address of the page, or NULL if there is no such page.
 */
const void *peek_anon_user_hold(struct filemap_peek *peek, struct mm_struct *mm, unsigned long addr)
{
	struct folio *folio;
	struct page *page;

	guard(irqsave)();
	filemap_peek_drop(peek);

	/* The page tables can have the kernel's half too, which speculation must not reach. */
	addr = array_index_nospec(addr, TASK_SIZE_MAX);

	page = find_page_lockless(mm, addr);
	folio = page ? page_folio(page) : NULL;
	if (!folio || !filemap_peek_hold(peek, folio) || page_folio(page) != folio ||
	    find_page_lockless(mm, addr) != page)
		return NULL;

	if (!(folio_test_anon(folio) || folio_test_swapbacked(folio)) ||
	    is_zone_device_page(page) || PageHWPoison(page))
		return NULL;
	return page_address(page);
}

/* The reference can turn out to be the last, just as one from the page cache can. */
static DEFINE_PER_CPU(struct filemap_peek, anon_page_peek);
static DEFINE_PER_CPU(bool, anon_page_peek_in_use);

/**
 * peek_anon_user_page - copy from the page that peek_anon_user_hold() finds
 * @mm: as for that
 * @dst: receives the bytes
 * @addr: their address
 * @len: how many there are, all in one page
 *
 * Context: Any, including NMI. Preemption must be off from here to peek_anon_user_flush().
 * Return: whether there was such a page.
 */
bool peek_anon_user_page(struct mm_struct *mm, void *dst, unsigned long addr, size_t len)
{
	struct filemap_peek *peek;
	const void *data;

	guard(irqsave)();

	if (this_cpu_xchg(anon_page_peek_in_use, true))
		return false;

	peek = this_cpu_ptr(&anon_page_peek);
	data = peek_anon_user_hold(peek, mm, addr);
	if (data)
		memcpy(dst, data + offset_in_page(addr), len);
	filemap_peek_drop(peek);

	/* An NMI can take the holder from here on. */
	barrier();
	this_cpu_write(anon_page_peek_in_use, false);
	return data;
}

/* End a run of peek_anon_user_page(). Context: Any. */
void peek_anon_user_flush(void)
{
	filemap_peek_flush(raw_cpu_ptr(&anon_page_peek));
}

static int __init anon_page_peek_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		filemap_peek_init(per_cpu_ptr(&anon_page_peek, cpu));
	return 0;
}
early_initcall(anon_page_peek_init);

/**
 * swap_fetch - read a page into the swap cache, where peek_user_page() finds it
 * @entry: its place in swap, which may have been freed or reused since
 *
 * The page is charged to its owner again, but that never calls the OOM killer.
 *
 * Context: May sleep for as long as the device takes.
 * Return: 0, or an error.
 */
int swap_fetch(swp_entry_t entry)
{
	struct swap_info_struct *device = get_swap_device(entry);
	struct folio *folio;
	int err;

	if (!device)
		return 0;

	folio = swapin_sync(entry, GFP_HIGHUSER_MOVABLE | __GFP_NORETRY | __GFP_NOWARN, BIT(0),
			    NULL, get_task_policy(current), 0);
	put_swap_device(device);
	if (IS_ERR_OR_NULL(folio))
		return folio == ERR_PTR(-ENOMEM) ? -ENOMEM : 0;

	err = folio_wait_locked_killable(folio);
	if (!err && !folio_test_uptodate(folio))
		err = -EIO;
	folio_put(folio);
	return err;
}
