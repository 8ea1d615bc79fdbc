// The stacks of fibers, and switching between them with the sanitizers kept informed.

$ `stdlib/core/posix.nu`

// Only the pages that a fiber touches take memory.
: i __STACK_BYTES 0x40000
: i __GUARD_BYTES 0x10000
: i __PROT_READ_WRITE 3
// Private, anonymous, unreserved, and a stack.
: i __MAP_FIBER_STACK 0x24022

// A suspended thread or fiber. `stack` is the lowest address of its stack.
: _Context { i stack_pointer i stack i stack_bytes i race_state }

unsafe @ __stack_map → i {
    : *u pages ( mmap # *u 0 + __GUARD_BYTES __STACK_BYTES 0 __MAP_FIBER_STACK -1 0 )
    : *u stack ( __offset pages __GUARD_BYTES )
    ? | == # i pages -1 != ( __c_mprotect stack __STACK_BYTES __PROT_READ_WRITE ) 0 {
        ( __abort `cannot map a stack for another fiber: the limit is half of vm.max_map_count` )
    } {}
    # i stack
}

unsafe @ __stack_unmap i stack → v { ( munmap # *u - stack __GUARD_BYTES + __GUARD_BYTES __STACK_BYTES ) }

@ __context_of_thread inout _Context context → v {
    ? ( __sanitizes `thread` ) { = . context race_state ( __c___tsan_get_current_fiber ) } {}
}

// Prepares `context` to call `entry` with `argument` on `stack`.
@ __context_start inout _Context context i stack s entry i argument → v {
    = context @ _Context { ( __nurl_fiber_prepare + stack __STACK_BYTES entry argument ) stack __STACK_BYTES }
    ? ( __sanitizes `thread` ) { = . context race_state ( __c___tsan_create_fiber 0 ) } {}
}

// The first thing that a new context does. It learns the bounds of the stack that it came from.
@ __context_arrive inout _Context origin → v {
    ? ( __sanitizes `address` ) { ( __c___sanitizer_finish_switch_fiber 0 . origin stack . origin stack_bytes ) } {}
}

@ __context_end inout _Context context → v {
    ? ( __sanitizes `thread` ) { ( __c___tsan_destroy_fiber . context race_state ) } {}
    // Its last frames never returned.
    ? ( __sanitizes `address` ) { ( __c___asan_unpoison_memory_region . context stack __STACK_BYTES ) } {}
}

// Suspends `from`, perhaps `for_good`, and resumes `to`.
inline unsafe @ __context_switch inout _Context from _Context to b for_good → v {
    : i target . to stack_pointer
    : ~ i fake_stack 0
    ? ( __sanitizes `address` ) {
        ( __c___sanitizer_start_switch_fiber ? for_good # *u 0 ( __address_of [i] fake_stack ) . to stack . to stack_bytes )
    } {}
    ? ( __sanitizes `thread` ) { ( __c___tsan_switch_to_fiber . to race_state 0 ) } {}
    ( __nurl_fiber_switch . from stack_pointer target )
    ? ( __sanitizes `address` ) {
        : ~ _Context origin @ _Context {}
        ( __c___sanitizer_finish_switch_fiber fake_stack . origin stack . origin stack_bytes )
    } {}
}

& `c` @ __nurl_fiber_prepare i top s entry i argument → i

& `c` @ __nurl_fiber_switch inout i saved i resumed → v

& `c` @ __c_mprotect * u pages i length i32 protection → i32

& `c` @ __c___asan_unpoison_memory_region i start i length → v

& `c` @ __c___sanitizer_finish_switch_fiber i fake_stack inout i old_stack inout i old_bytes → v

& `c` @ __c___sanitizer_start_switch_fiber * u fake_stack i stack i bytes → v

& `c` @ __c___tsan_create_fiber u32 flags → i

& `c` @ __c___tsan_destroy_fiber i fiber → v

& `c` @ __c___tsan_get_current_fiber → i

& `c` @ __c___tsan_switch_to_fiber i fiber u32 flags → v
