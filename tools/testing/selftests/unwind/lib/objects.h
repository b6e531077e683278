/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The program's loaded files.
 */
#ifndef UNWIND_OBJECTS_H
#define UNWIND_OBJECTS_H

#include <link.h>
#include <stdbool.h>

#ifdef __LP64__
#define elf_phdr_t Elf64_Phdr
#else
#define elf_phdr_t Elf32_Phdr
#endif

/* Return: whether @addr is in a loaded object, which is then put in @object. */
bool find_object(unsigned long addr, struct dl_phdr_info *object);

/* Return: the object's first program header of @type, or NULL. */
const elf_phdr_t *find_phdr(const struct dl_phdr_info *object, unsigned int type);

/* Return: the object's loadable segment that holds @addr, or NULL. */
const elf_phdr_t *find_segment(const struct dl_phdr_info *object, unsigned long addr);

/* read_into_cache() for every loaded file. */
void cache_loaded_files(void);

/*
 * Map the code and tables of the object that holds @addr from a new copy of its
 * file. The kernel keeps rules for each file, so it knows none for this one. The
 * copy is all in the page cache, and no page of it is mapped yet.
 *
 * Return: a read-only descriptor of the copy.
 */
int use_fresh_copy(const void *addr);

/*
 * In emulation, new pages of code cost more than most cases do. So a program can
 * move to a fresh copy once, before its first case, and the cases can then make the
 * kernel drop its rules by writing to that copy.
 */
void run_from_own_copy(void);
void forget_own_rules(void);

/* All of a case's probes make up one event, since removing an event is slow. */
#define PROBE_EVENT	"unwind_selftest/probe"

/* Put a probe of @kind, 'p' or 'r', on the program itself until the case ends. */
void add_uprobe(char kind, const void *addr);

#endif /* UNWIND_OBJECTS_H */
