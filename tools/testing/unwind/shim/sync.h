/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Locks, atomics and RCU for a machine with one thread. They only keep count, so that
 * might_sleep() can tell what is held.
 */
#ifndef _TOOLS_UNWIND_SHIM_SYNC_H
#define _TOOLS_UNWIND_SHIM_SYNC_H

#include <asm/barrier.h>
#include <linux/atomic.h>
#include <linux/hashtable.h>

struct held {
	int	preempt_off;
	int	faults_off;
	int	in_rcu;
};

extern struct held held;

static inline void might_sleep(void)
{
	assert(!held.preempt_off && !held.faults_off && !held.in_rcu);
}

#define preempt_disable()		(held.preempt_off++)
#define preempt_enable()		(held.preempt_off--)
#define preempt_disable_notrace		preempt_disable
#define preempt_enable_notrace		preempt_enable
#define pagefault_disable()		(held.faults_off++)
#define pagefault_enable()		(held.faults_off--)
#define rcu_read_lock()			(held.in_rcu++)
#define rcu_read_unlock()		(held.in_rcu--)
#define rcu_is_watching()		true
#define interrupt_context_level()	0

struct rcu_head {};

#define hash_add_rcu			hash_add
#define hash_del_rcu			hash_del
#define hash_for_each_possible_rcu	hash_for_each_possible

struct mutex {
	bool	is_held;
};

#define DEFINE_MUTEX(name)		struct mutex name
#define mutex_init(lock)		((lock)->is_held = false)
#define mutex_unlock			mutex_init
#define mutex_trylock(lock)		(!__atomic_test_and_set(&(lock)->is_held, __ATOMIC_RELAXED))
#define lockdep_assert_held(lock)	assert((lock)->is_held)

static inline void *enter_mutex(struct mutex *lock)
{
	might_sleep();
	assert(mutex_trylock(lock));
	return lock;
}

static inline void leave_mutex(void **lock)
{
	mutex_unlock((struct mutex *)*lock);
}

static inline void *enter_rcu(void)
{
	rcu_read_lock();
	return &held;
}

static inline void leave_rcu(void **unused)
{
	rcu_read_unlock();
}

static inline void *enter_preempt(void)
{
	preempt_disable();
	return &held;
}

static inline void leave_preempt(void **unused)
{
	preempt_enable();
}

#define guard(kind) \
	void *guarded __maybe_unused __attribute__((cleanup(leave_##kind))) = enter_##kind
#define scoped_guard(kind)		for (guard(kind)(); guarded; guarded = NULL)

/* With one thread, nothing races. */
#define data_race(expr)			(expr)
#define smp_mb__before_atomic		barrier
#define smp_mb__after_atomic		barrier
#define atomic_read_acquire		atomic_read
#define atomic_set_release		atomic_set
#define atomic_fetch_inc		atomic_inc
#define kick_all_cpus_sync		might_sleep
#define atomic64_t			u64
#define ATOMIC64_INIT(value)		(value)
#define atomic64_fetch_add(n, counter)	__sync_fetch_and_add(counter, n)
#define test_bit_acquire		test_bit
#define DECLARE_STATIC_KEY_FALSE(key)	extern bool key
#define static_branch_unlikely(key)	(*(key))

/* Another CPU can always have been quicker. */
#define try_cmpxchg(ptr, old, new) \
	(!mishap() && __sync_bool_compare_and_swap(ptr, *(old), new))

#define test_and_set_bit_lock(bit, map)	(mishap() || __test_and_set_bit(bit, map))
#define clear_bit_unlock		__clear_bit

#define for_each_possible_cpu(cpu)	for (cpu = 0; cpu < 1; cpu++)
#define per_cpu_ptr(ptr, ...)		(ptr)
#define this_cpu_ptr			per_cpu_ptr
#define raw_cpu_ptr			per_cpu_ptr
#define this_cpu_inc_return(counter)	(++(counter))
#define this_cpu_dec(counter)		(--(counter))

#endif /* _TOOLS_UNWIND_SHIM_SYNC_H */
