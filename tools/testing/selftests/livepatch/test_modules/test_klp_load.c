// SPDX-License-Identifier: GPL-2.0
/*
 * Keep every CPU in the kernel, with threads that copy, checksum, hash, format and
 * allocate, and that sleep only while the parameter "paused" is set.
 */
#include <crypto/sha2.h>
#include <linux/crc32.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/string.h>

#include <net/checksum.h>

#define PACKET_SIZE	1500

static DEFINE_PER_CPU(struct task_struct *, load_thread);

static bool paused;
module_param(paused, bool, 0644);

static void handle_packet(u8 *packet, u8 *copy)
{
	u8 digest[SHA256_DIGEST_SIZE] = {};
	char text[80];
	u32 sum;

	memcpy(copy, packet, PACKET_SIZE);
	sum = (__force u32)csum_partial(copy, PACKET_SIZE, 0);
	if (IS_ENABLED(CONFIG_CRC32))
		sum = crc32c(sum, copy, PACKET_SIZE);
	if (IS_ENABLED(CONFIG_CRYPTO_LIB_SHA256))
		sha256(copy, PACKET_SIZE, digest);
	snprintf(text, sizeof(text), "%08x %*phN", sum, SHA256_DIGEST_SIZE, digest);

	/* test_klp_strings replaces these three. */
	kfree(kstrdup(text, GFP_KERNEL));
	kfree(kstrndup(text, 40, GFP_KERNEL));
	kfree(kmemdup_nul(text, 8, GFP_KERNEL));
}

static int keep_busy(void *unused)
{
	while (!kthread_should_stop()) {
		u8 *packets = kzalloc(2 * PACKET_SIZE, GFP_KERNEL);

		if (packets)
			handle_packet(packets, packets + PACKET_SIZE);
		kfree(packets);

		if (READ_ONCE(paused))
			msleep(20);

		/*
		 * A revert ends by waiting for RCU Tasks, which a thread that never sleeps
		 * has to let go on. This does not help livepatch to switch the thread.
		 */
		cond_resched_tasks_rcu_qs();
	}
	return 0;
}

static void stop_threads(void)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		if (per_cpu(load_thread, cpu))
			kthread_stop(per_cpu(load_thread, cpu));
	}
}

static int __init start_threads(void)
{
	unsigned int cpu;

	for_each_online_cpu(cpu) {
		struct task_struct *task = kthread_run_on_cpu(keep_busy, NULL, cpu, "klp_load/%u");

		if (IS_ERR(task)) {
			stop_threads();
			return PTR_ERR(task);
		}
		per_cpu(load_thread, cpu) = task;
	}
	return 0;
}
module_init(start_threads);
module_exit(stop_threads);

MODULE_DESCRIPTION("Livepatch test: a busy thread on each CPU");
MODULE_LICENSE("GPL");
