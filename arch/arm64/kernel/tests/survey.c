// SPDX-License-Identifier: GPL-2.0
/*
 * Count how many interrupted kernel stacks are reliable, and why the rest are not.
 *
 * Sampling runs on all CPUs while <debugfs>/stacktrace_survey is open. Reading the
 * file ends it, and gives one line for each sample: the context, and "reliable" or
 * the function at which the unwinder gave up.
 */
#include <linux/cpu.h>
#include <linux/debugfs.h>
#include <linux/hrtimer.h>
#include <linux/sched.h>
#include <linux/seq_file.h>
#include <linux/stacktrace.h>
#include <linux/vmalloc.h>

#include <asm/irq_regs.h>

#define MAX_SAMPLES	50000
/* Out of step with the tick. */
#define PERIOD_NS	1700021

struct sample {
	const char	*context;
	unsigned long	refused_pc;
	bool		reliable;
};

struct survey {
	atomic_t	nr_samples;
	struct sample	samples[MAX_SAMPLES];
	struct survey_timer {
		struct hrtimer	timer;
		struct survey	*survey;
	} timers[];
};

struct position {
	unsigned int	depth;
	unsigned long	pc;
};

static bool count_frame(void *cookie, unsigned long pc)
{
	struct position *position = cookie;

	position->depth++;
	return true;
}

static bool seek_frame(void *cookie, unsigned long pc)
{
	struct position *position = cookie;

	position->pc = pc;
	return position->depth--;
}

static enum hrtimer_restart take_sample(struct hrtimer *timer)
{
	struct survey *survey = container_of(timer, struct survey_timer, timer)->survey;
	struct position position = {};
	struct sample *sample;
	int index;

	hrtimer_forward_now(timer, PERIOD_NS);
	if (user_mode(get_irq_regs()) || (is_idle_task(current) && !in_serving_softirq()))
		return HRTIMER_RESTART;

	index = atomic_fetch_add_unless(&survey->nr_samples, 1, MAX_SAMPLES);
	if (index == MAX_SAMPLES)
		return HRTIMER_NORESTART;

	sample = &survey->samples[index];
	sample->context = in_serving_softirq() ? "softirq" : "task";
	sample->reliable = !arch_stack_walk_reliable(count_frame, &position, current);
	if (!sample->reliable) {
		arch_stack_walk(seek_frame, &position, current, NULL);
		sample->refused_pc = position.pc;
	}
	return HRTIMER_RESTART;
}

static void start_timer(void *data)
{
	struct survey *survey = data;

	hrtimer_start(&survey->timers[smp_processor_id()].timer, PERIOD_NS,
		      HRTIMER_MODE_REL_PINNED_HARD);
}

static void stop_timers(struct survey *survey)
{
	for (int cpu = 0; cpu < nr_cpu_ids; cpu++)
		hrtimer_cancel(&survey->timers[cpu].timer);
}

static int survey_show(struct seq_file *file, void *unused)
{
	struct survey *survey = file->private;

	stop_timers(survey);
	for (int i = 0; i < atomic_read(&survey->nr_samples); i++) {
		const struct sample *sample = &survey->samples[i];

		if (sample->reliable)
			seq_printf(file, "%s reliable\n", sample->context);
		else
			seq_printf(file, "%s %ps\n", sample->context, (void *)sample->refused_pc);
	}
	return 0;
}

static int survey_open(struct inode *inode, struct file *file)
{
	struct survey *survey = vzalloc(struct_size(survey, timers, nr_cpu_ids));
	int err;

	if (!survey)
		return -ENOMEM;

	err = single_open(file, survey_show, survey);
	if (err) {
		vfree(survey);
		return err;
	}

	for (int cpu = 0; cpu < nr_cpu_ids; cpu++) {
		survey->timers[cpu].survey = survey;
		hrtimer_setup(&survey->timers[cpu].timer, take_sample, CLOCK_MONOTONIC,
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
	on_each_cpu(start_timer, survey, 1);
	return 0;
}

static int survey_release(struct inode *inode, struct file *file)
{
	struct seq_file *seq = file->private_data;

	stop_timers(seq->private);
	vfree(seq->private);
	return single_release(inode, file);
}

static const struct file_operations survey_fops = {
	.open		= survey_open,
	.read		= seq_read,
	.release	= survey_release,
};

static int __init survey_init(void)
{
	debugfs_create_file("stacktrace_survey", 0400, NULL, NULL, &survey_fops);
	return 0;
}
late_initcall(survey_init);
