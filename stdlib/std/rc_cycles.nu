// Releasing Rc values that can hold others: chains without deep recursion, and cycles by trial deletion.
//
// A block that loses an owner but keeps some is a suspect. A collection walks everything that suspects
// reach, and subtracts the owners that it meets on the way. Blocks with owners left are held from outside;
// whatever they do not reach is garbage.

$ `stdlib/core/vec.nu`

// The value follows. The block is freed once it has neither owners nor weak handles.
: _RcBlock {
    i strong i weak
    i outside  // in a collection: the owners not yet met
    i32 suspect  // its place among the suspects, from 1, or 0
    b is_empty b is_doomed b is_seen
}

// A block, and the code of the closure that traces or drops its value.
: _RcNode { i block i code }

: _Collector { ( Vec _RcNode ) suspects ( Vec _RcNode ) walked ( Vec _RcNode ) held ( Vec _Doomed ) deferred i threshold }

// Thread words: the `_Collector`, and how many releases are in progress, which a collection counts as.
: i __COLLECTOR 5
: i __RELEASE_DEPTH 6

: i __MAX_RELEASE_DEPTH 64
: i __FEWEST_SUSPECTS 4096

// The visitors.
: i __SUBTRACT 1
: i __KEEP 2

// A block whose value is dropped when this is. It counts as a weak handle until then.
: _Doomed { _RcNode node }

% Drop _Doomed {
    unsafe @ drop _Doomed doomed → v {
        : *_RcBlock block # *_RcBlock . . doomed node block
        : _Releasing releasing ( __begin_release # i block )
        ? . block is_empty { ^ } {}
        = . block is_empty T
        ( __rc_run . doomed node 0 )
    }
}

// A release in progress, which a panic ends too.
: _Releasing { i block }

% Drop _Releasing {
    unsafe @ drop _Releasing releasing → v {
        : *i words ( __thread_words )
        = . words __RELEASE_DEPTH - . words __RELEASE_DEPTH 1
        ? != . releasing block 0 { ( __rc_unwatch # *_RcBlock . releasing block ) } {}
    }
}

inline unsafe @ __begin_release i block → _Releasing {
    : *i words ( __thread_words )
    = . words __RELEASE_DEPTH + . words __RELEASE_DEPTH 1
    @ _Releasing { block }
}

inline unsafe @ __release_depth → i { . ( __thread_words ) __RELEASE_DEPTH }

inline unsafe @ __rc_run _RcNode node i visitor → v {
    : ( @ v i i ) operate ( __closure [( @ v i i )] # *u . node code # *u 0 )
    ( operate . node block visitor )
}

unsafe @ __rc_unwatch * _RcBlock block → v {
    = . block weak - . block weak 1
    ? & == . block weak 0 == . block strong 0 { ( __deallocate block ) } {}
}

unsafe @ __doom _RcNode node → _Doomed {
    : *_RcBlock block # *_RcBlock . node block
    = . block is_doomed T
    = . block weak + . block weak 1
    @ _Doomed { node }
}

unsafe @ __collector → *_Collector {
    : *i words ( __thread_words )
    ? == . words __COLLECTOR 0 {
        : *_Collector fresh ( __allocate Z _Collector )
        = . fresh 0 @ _Collector { ( vec_new [_RcNode] ) ( vec_new [_RcNode] ) ( vec_new [_RcNode] ) ( vec_new [_Doomed] ) __FEWEST_SUSPECTS }
        = . words __COLLECTOR # i fresh
        = . words __END_HOOK # i ( __function_address __rc_end_thread )
    } {}
    # *_Collector . words __COLLECTOR
}

// The last owner is gone.
unsafe @ __rc_release _RcNode node → v {
    : *_RcBlock block # *_RcBlock . node block
    ? . block is_doomed {
        ? == . block weak 0 { ( __deallocate block ) } {}
        ^
    } {}
    ? != . block suspect 0 { ( __acquit block ) } {}
    ? >= ( __release_depth ) __MAX_RELEASE_DEPTH { ^ ( vec_push [_Doomed] . ( __collector ) deferred ( __doom node ) ) } {}
    ( __doom node )
    ? & == ( __release_depth ) 0 != . ( __thread_words ) __COLLECTOR 0 { ( __rc_catch_up ) } {}
}

unsafe @ __acquit * _RcBlock block → v {
    : ( Vec _RcNode ) suspects . ( __collector ) suspects
    : i last - ( vec_len [_RcNode] suspects ) 1
    : *_RcBlock moved # *_RcBlock . ( vec_at [_RcNode] suspects last ) block
    ( vec_swap [_RcNode] suspects - # i . block suspect 1 last )
    ( vec_pop [_RcNode] suspects )
    = . moved suspect . block suspect
    = . block suspect 0
}

// An owner is gone, and those left may be a cycle. It is `urgent` if that could hold a Resource.
unsafe @ __rc_suspect _RcNode node b urgent → v {
    : *_RcBlock block # *_RcBlock . node block
    ? | . block is_doomed & != . block suspect 0 ! urgent { ^ } {}
    : *_Collector collector ( __collector )
    ? == . block suspect 0 {
        ( vec_push [_RcNode] . collector suspects node )
        = . block suspect ( vec_len [_RcNode] . collector suspects )
    } {}
    ? urgent { = . collector threshold 1 } {}
    ? == ( __release_depth ) 0 { ( __rc_catch_up ) } {}
}

// Outside any release: drops what was deferred, and collects if that is due.
unsafe @ __rc_catch_up → v {
    : *_Collector collector ( __collector )
    ~ T {
        ~ ! ( vec_is_empty [_Doomed] . collector deferred ) { ( vec_pop [_Doomed] . collector deferred ) }
        ? < ( vec_len [_RcNode] . collector suspects ) . collector threshold { break } {}
        ( __find_garbage collector )
    }
}

unsafe @ __rc_collect → v {
    : *_Collector collector ( __collector )
    = . collector threshold 1
    ? == ( __release_depth ) 0 { ( __rc_catch_up ) } {}
}

unsafe @ __rc_end_thread → v {
    : *_Collector collector ( __collector )
    ~ T {
        ( __rc_collect )
        ? ( vec_is_empty [_RcNode] . collector suspects ) { break } {}
    }
    ( mem_drop_range [_Collector] collector 0 1 )
    ( __deallocate collector )
    : *i words ( __thread_words )
    = . words __COLLECTOR 0
    = . words __END_HOOK 0
}

unsafe @ __rc_visit _RcNode node i visitor → v {
    : *_RcBlock block # *_RcBlock . node block
    : *_Collector collector ( __collector )
    ? . block is_doomed { ^ } {}
    ? == visitor __SUBTRACT {
        ( __see collector node )
        = . block outside - . block outside 1
    } {
        ? . block is_seen { ( vec_push [_RcNode] . collector held node ) } {}
        = . block is_seen F
    }
}

unsafe @ __see * _Collector collector _RcNode node → v {
    : *_RcBlock block # *_RcBlock . node block
    ? . block is_seen { ^ } {}
    = . block is_seen T
    = . block suspect 0
    = . block outside . block strong
    ( vec_push [_RcNode] . collector walked node )
}

unsafe @ __rc_trace _RcNode node i visitor → v { ? . # *_RcBlock . node block is_empty {} { ( __rc_run node visitor ) } }

// The garbage is dropped by whoever drops the result.
unsafe @ __find_garbage * _Collector collector → ( Vec _Doomed ) {
    ~ suspect . collector suspects { ( __see collector suspect ) }
    ( vec_clear [_RcNode] . collector suspects )
    : ~ i k 0
    ~ < k ( vec_len [_RcNode] . collector walked ) {
        ( __rc_trace ( vec_at [_RcNode] . collector walked k ) __SUBTRACT )
        = k + k 1
    }
    ~ node . collector walked { ? > . # *_RcBlock . node block outside 0 { ( __rc_visit node __KEEP ) } {} }
    ~ T { ?? ( vec_pop [_RcNode] . collector held ) { T node → ( __rc_trace node __KEEP ) F → break } }
    : ( Vec _Doomed ) garbage ( vec_new [_Doomed] )
    ~ node . collector walked { ? . # *_RcBlock . node block is_seen { ( vec_push [_Doomed] garbage ( __doom node ) ) } {} }
    // Waiting for as many suspects as there were survivors keeps the total work linear.
    = . collector threshold ( __max - k ( vec_len [_Doomed] garbage ) __FEWEST_SUSPECTS )
    ( vec_clear [_RcNode] . collector walked )
    garbage
}
