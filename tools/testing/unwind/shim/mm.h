/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Allocation, files with a page cache, and an address space.
 */
#ifndef _TOOLS_UNWIND_SHIM_MM_H
#define _TOOLS_UNWIND_SHIM_MM_H

#include <linux/align.h>

#define PAGE_SHIFT			12
#define PAGE_SIZE			(1UL << PAGE_SHIFT)
#define PAGE_MASK			(~(PAGE_SIZE - 1))
#define TASK_SIZE			((1UL << 47) - PAGE_SIZE)
#define offset_in_page(addr)		((addr) % PAGE_SIZE)
#define untagged_addr(addr)		(addr)
#define mm_untag_mask(...)		ULONG_MAX

#define pgoff_t				unsigned long
#define vm_flags_t			unsigned long
#define swp_entry_t			struct swap_entry

struct swap_entry {
	unsigned long	val;
};

/* Allocation */

void *allocate(size_t size);

#define kvzalloc(size, ...)		allocate(size)
#define __vmalloc			kvzalloc
#define kzalloc_obj(object, ...)	allocate(sizeof(object))
#define alloc_percpu_gfp		kzalloc_obj
#define kfree				free
#define kvfree				free
#define vfree				free
#define free_percpu			free

/* Outside of any trace, a grace period is over at once. */
#define kvfree_rcu(object, ...)		(might_sleep(), free(object))

#define SHRINK_STOP			ULONG_MAX
#define SHRINK_EMPTY			(ULONG_MAX - 1)

struct shrink_control {
	unsigned long	nr_to_scan;
};

struct shrinker {
	unsigned long (*count_objects)(struct shrinker *shrinker, struct shrink_control *control);
	unsigned long (*scan_objects)(struct shrinker *shrinker, struct shrink_control *control);
	long		batch;
	void		*private_data;
	struct shrinker	*next;
};

#define shrinker_alloc(...)		kzalloc_obj(struct shrinker)

void shrinker_register(struct shrinker *shrinker);
void run_shrinkers(void);

/* Files */

/* @data is NULL while the page is not in the page cache. */
struct folio {
	void		*data;
	unsigned long	pos;
	int		refs;
};

struct super_block {
	unsigned long	s_magic;
};

struct inode {
	struct super_block	*i_sb;
	u64			i_ino;
	u64			size;
};

enum { AS_UNCHANGED };

struct address_space {
	struct inode	*host;
	unsigned long	flags;
	unsigned long	nrpages;
	bool		is_mapped_writable;
	const void	*disk;
	struct folio	*folios;
};

struct file {
	struct address_space	*f_mapping;
	int			f_ref;
	struct address_space	mapping;
	struct inode		inode;
};

#define folio_address(folio)		((folio)->data)
#define folio_pos(folio)		((folio)->pos)
#define folio_size(...)			PAGE_SIZE
#define i_size_read(inode)		((inode)->size)
#define file_user_inode(file)		(&(file)->inode)
#define mapping_writably_mapped(mapping)	((mapping)->is_mapped_writable)
#define shmem_mapping(...)		false
#define file_ref_get(ref)		(!mishap() && ++*(ref))
#define __fput_sync(file)		((file)->f_ref--)

struct file *file_create(const void *data, size_t size);
void file_destroy(struct file *file);

/* The address space */

enum { VM_READ = 1, VM_WRITE = 2, VM_EXEC = 4, VM_IO = 8, VM_PFNMAP = 16, VM_MIXEDMAP = 32 };
enum { VM_MAYSHARE = 64 };
#define VM_ACCESS_FLAGS	(VM_READ | VM_WRITE | VM_EXEC)

/* A plain read faults in all states but the first. */
enum page_state { PAGE_MAPPED, PAGE_OLD, PAGE_IN_SWAP_CACHE, PAGE_IN_SWAP, NR_PAGE_STATES };

struct page {
	const u8	*data;
	enum page_state	state;
	int		refs;
};

struct vm_area_struct {
	unsigned long		vm_start, vm_end, vm_pgoff, vm_flags;
	struct file		*vm_file;
	void			*vm_private_data;
	struct mm_struct	*vm_mm;
	struct page		*pages;
};

struct mm_struct {
	struct vm_area_struct	mm_mt[256];	/* sorted */
	int			map_count;
	int			nr_splits;
	u64			unwind_id;
	unsigned long		start_stack, end_code;
	struct {
		const struct vdso_image	*vdso_image;
		union {
			void		*vdso;
			unsigned long	vdso_base;
		};
	} context;
};

struct ma_state {
	struct mm_struct	*mm;
	unsigned long		index, last;
};

#define MA_STATE(name, tree, first, end) \
	struct ma_state name = { container_of(tree, struct mm_struct, mm_mt), first, end }

#define lock_seq_of(mm)				(2 * ((mm)->map_count + (mm)->nr_splits))
#define mmap_lock_speculate_try_begin(mm, seq)	(*(seq) = lock_seq_of(mm), !mishap())
#define mmap_lock_speculate_retry(mm, seq)	(lock_seq_of(mm) != (seq))

struct vm_area_struct *mas_walk(struct ma_state *mas);
struct vm_area_struct *mm_add_vma(struct mm_struct *mm, unsigned long start, unsigned long end,
				  vm_flags_t flags);

/* The task's memory */

#define access_ok(ptr, len)		((unsigned long)(ptr) <= TASK_SIZE - (len))
#define put_page(page)			((page)->refs--)
#define memcpy_from_page(dst, page, offset, len)	memcpy(dst, (page)->data + (offset), len)

#ifdef FUZZING
unsigned long __copy_from_user_inatomic(void *dst, const void *src, unsigned long len);
#else
/* The program traces itself. */
#define __copy_from_user_inatomic(dst, src, len)	(memcpy(dst, src, len), 0)
#endif

#define can_do_masked_user_access()	false
#define mask_user_address(ptr)		(ptr)
#define barrier_nospec			barrier
#define scoped_user_read_access_size(...)
#define unsafe_get_user(x, ptr, label) do {					\
	typeof(*(ptr)) __value;							\
										\
	if (__copy_from_user_inatomic(&__value, ptr, sizeof(__value)))		\
		goto label;							\
	(x) = __value;								\
} while (0)

#endif /* _TOOLS_UNWIND_SHIM_MM_H */
