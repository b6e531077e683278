// SPDX-License-Identifier: GPL-2.0
/*
 * Calls and callbacks through libffi. A closure starts in a trampoline that has no table, and
 * ffi_call() moves its own return address.
 */
#include <dlfcn.h>

#include "stepped.h"

/* FFI_DEFAULT_ABI. The few declarations here spare a cross build the library's headers. */
#ifdef __x86_64__
#define DEFAULT_ABI	2
#else
#define DEFAULT_ABI	1
#endif

/* More than an ffi_cif or an ffi_closure takes. */
#define ROOM		256

static _Alignas(16) char cif[ROOM];
static void (*call)(void *cif, void (*function)(void), void *result, void **args);
static void (*closure_code)(void);

static void *symbol(const char *name)
{
	void *library = dlopen("libffi.so.8", RTLD_NOW), *found;

	if (!library)
		skip("%s", dlerror());
	found = dlsym(library, name);
	require(found);
	return found;
}

static __opaque void handler(void *cif, void *result, void **args, void *data)
{
}

static __opaque void function(void)
{
}

static void prepare(void)
{
	int (*prep_cif)(void *cif, int abi, unsigned int nr_args, void *result, void *args) =
		symbol("ffi_prep_cif");
	void *(*closure_alloc)(size_t size, void *code) = symbol("ffi_closure_alloc");
	int (*prep_closure)(void *closure, void *cif, void *handler, void *data, void *code) =
		symbol("ffi_prep_closure_loc");
	void *closure = closure_alloc(ROOM, &closure_code);

	require(closure && !prep_cif(cif, DEFAULT_ABI, 0, symbol("ffi_type_void"), NULL));
	require(!prep_closure(closure, cif, handler, NULL, closure_code));
	call = symbol("ffi_call");
	cache_loaded_files();
}

static __opaque void call_closure(void)
{
	closure_code();
	keep_frame();
}

CASE(step_ffi_closure)
{
	prepare();
	step_twice(call_closure, check_complete, 3);
}

static __opaque void call_function(void)
{
	call(cif, function, NULL, NULL);
	keep_frame();
}

CASE(step_ffi_call)
{
	prepare();
	step_twice(call_function, check_complete, 3);
}
