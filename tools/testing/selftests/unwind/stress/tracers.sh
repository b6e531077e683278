# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For stress.sh: ways to have ftrace take immediate user stacks while a command runs.

readonly IMMEDIATE_DIR=$TRACING/instances/unwind_immediate
readonly BUSY_SYSTEMS="lock preemptirq rcu kmem maple_tree raw_syscalls syscalls unwind"

# Inside the scheduler, the page cache, reclaim, the allocators and the walk itself.
readonly PROBED="try_to_wake_up enqueue_task_fair handle_mm_fault __filemap_add_folio
		 filemap_remove_folio __filemap_remove_folio __remove_mapping folio_migrate_mapping
		 folio_unlock mas_store_prealloc vma_complete __vma_start_write unmap_vmas
		 ___slab_alloc __alloc_frozen_pages_noprof __fput evict unwind_user"

# The walk, and all that is near it. In emulation, patching every function takes minutes.
# The last line leaves out the kernel's own unwinder. KASAN and kmemleak run that at each
# allocation, and tracing it makes the whole machine twenty times slower.
readonly TRACED="*unwind* *sframe* *eh_frame* *stack_trace*user* *callchain* *nofault* *_fault
		 *filemap* *folio* *vma* mas_* xas_* *slab* *schedule* *irq_work* *rcu_read*
		 !unwind_find_stack* !*kunwind* !unwind_next_frame !unwind_get_return_address*"

# start_immediate KIB
#
# A full buffer takes no more stacks. That keeps a slow kernel from doing nothing else.
start_immediate()
{
	mkdir "$IMMEDIATE_DIR" && echo 0 >"$IMMEDIATE_DIR/tracing_on" &&
		echo "$1" >"$IMMEDIATE_DIR/buffer_size_kb" &&
		echo 0 >"$IMMEDIATE_DIR/options/overwrite" &&
		echo 1 >"$IMMEDIATE_DIR/options/userstacktrace"
}

# Keep emptying the buffer while a command runs. The busy events go one after the
# other, to make room for the rare ones.
run_immediate()
{
	local pid systems

	read -ra systems <<<"$BUSY_SYSTEMS"
	"$@" &
	pid=$!
	echo 1 >"$IMMEDIATE_DIR/tracing_on"
	while sleep 1 && kill -0 $pid 2>/dev/null; do
		[[ ! -d $IMMEDIATE_DIR/events/${systems[0]:-none} ]] ||
			echo 0 >"$IMMEDIATE_DIR/events/${systems[0]}/enable"
		systems=("${systems[@]:1}")
		: >"$IMMEDIATE_DIR/trace"
	done
	echo 0 >"$IMMEDIATE_DIR/tracing_on"
	wait $pid
}

with_every_event()
{
	local status

	start_immediate 1024 && echo 1 >"$IMMEDIATE_DIR/events/enable" && run_immediate "$@"
	status=$?
	rmdir "$IMMEDIATE_DIR" && return $status
}

# A kernel may lack kprobes, or have inlined a function.
add_kprobes()
{
	local name

	for name in $PROBED; do
		echo "p:unwind_stress/$name $name" 2>/dev/null >>"$TRACING/kprobe_events"
	done
	[[ ! -d $TRACING/events/unwind_stress ]] ||
		echo 1 >"$IMMEDIATE_DIR/events/unwind_stress/enable"
}

# filter_functions INSTANCE. A pattern that matches nothing in this kernel is refused.
filter_functions()
{
	local pattern patterns

	read -rd '' -a patterns <<<"$TRACED"
	for pattern in "${patterns[@]}"; do
		echo "$pattern" 2>/dev/null >>"$1/set_ftrace_filter"
	done
	grep -q unwind "$1/set_ftrace_filter"
}

# The function tracer's own entries have no user stacks, in ftrace or in perf. So it
# traces the walks that system calls, context switches and kprobes make. With the debug
# checks, those are so slow that a large buffer's worth of them looks like a soft lockup.
with_function_tracer()
{
	local functions=$TRACING/instances/unwind_functions status

	start_immediate 16 && add_kprobes &&
		echo 'raw_syscalls:sys_enter sched:sched_switch' >>"$IMMEDIATE_DIR/set_event" &&
		mkdir "$functions" && filter_functions "$functions" &&
		echo function >"$functions/current_tracer" && run_immediate "$@"
	status=$?
	rmdir "$functions" "$IMMEDIATE_DIR" || return
	[[ ! -d $TRACING/events/unwind_stress ]] || echo -:unwind_stress/ >>"$TRACING/kprobe_events"
	return $status
}
