// TCP. A call blocks a thread or parks a fiber, except that looking up a name blocks either.

$ `stdlib/std/fs.nu`
$ `stdlib/std/arc.nu`
$ `stdlib/std/thread.nu`

/// Why a network call failed. The TLS variants are never given.
: | NetErr {
    NetBind NetAddrInUse NetAccept NetRead NetWrite NetClosed NetTimeout NetOther
    NetTlsCtxInit NetTlsCertLoad NetTlsKeyLoad NetTlsHandshake
}

/// The variant's name.
///     ( net_err_name NetClosed )  // => `NetClosed`
@ net_err_name NetErr e → s {
    ?? e {
        NetBind → `NetBind`
        NetAddrInUse → `NetAddrInUse`
        NetAccept → `NetAccept`
        NetRead → `NetRead`
        NetWrite → `NetWrite`
        NetClosed → `NetClosed`
        NetTimeout → `NetTimeout`
        NetOther → `NetOther`
        NetTlsCtxInit → `NetTlsCtxInit`
        NetTlsCertLoad → `NetTlsCertLoad`
        NetTlsKeyLoad → `NetTlsKeyLoad`
        NetTlsHandshake → `NetTlsHandshake`
    }
}

/// A listening socket, which threads may share. The last copy closes it.
: TcpListener { s ctl }

% Resource TcpListener {}
unsafe % Send TcpListener {}
unsafe % Sync TcpListener {}

unsafe @ TcpListener_drop sink TcpListener h → v { ( rcbox_release [_Descriptor] # i . h ctl ) }

unsafe @ TcpListener_share TcpListener h → TcpListener { @ TcpListener { # s ( rcbox_share # i . h ctl ) } }

/// A connection. The last copy closes it.
: TcpConn { ( Shared _Connection ) state }

// Closing early only shuts the socket down, so that no waiter is left with a descriptor that is reused.
: _Connection { _Descriptor socket String peer i timeout_ms b is_closed }

// C's `struct addrinfo`, and the list of them that `getaddrinfo` made.
: _AddressInfo { i32 flags i32 family i32 kind i32 protocol u32 length i address i name i next }
: _Addresses { i first }

% Drop _Addresses {
    @ drop _Addresses addresses → v { ? != . addresses first 0 { ( __c_freeaddrinfo . addresses first ) } {} }
}

// Room for a `struct sockaddr_in6`.
: _SocketAddress { u16 family u16 port i w1 i w2 i w3 }

: i __EINVAL 22
: i __EADDRINUSE 98
: i __ECONNABORTED 103
: i __ECONNRESET 104
: i __ETIMEDOUT 110
: i __EINPROGRESS 115
: i __AF_INET6 10
: i __STREAM 1
: i __SOCKET_FLAGS 0x80800
: i __SOL_SOCKET 1
: i __SO_REUSEADDR 2
: i __SO_ERROR 4
: i __IPPROTO_TCP 6
: i __TCP_NODELAY 1
: i __NO_SIGNAL 0x4000
: i __MORE_FOLLOWS 0x8000
: i __NUMERIC_NAMES 3

// None if the host is unknown or the port out of range.
@ __resolve s host i port → _Addresses {
    : ~ _AddressInfo hints @ _AddressInfo { 0 0 __STREAM }
    : ~ i first 0
    : b found & ( __is_between port 0 65535 ) == ( __c_getaddrinfo host ( nurl_str_int port ) hints first ) 0
    @ _Addresses { ? found first 0 }
}

@ __switch_on i fd i level i option → v {
    : ~ i32 on 1
    ( __c_setsockopt fd level option on 4 )
}

unsafe @ __address_text inout _SocketAddress address → String {
    : RawBlock host ( raw_block_zero 128 )
    ( __c_getnameinfo address Z _SocketAddress ( raw_block_ptr host ) 128 0 0 __NUMERIC_NAMES )
    : b is_bracketed == # i . address family __AF_INET6
    : String text ( string_from ? is_bracketed `[` `` )
    ( string_push_str text ( raw_block_ptr host ) )
    ( string_push_str text ? is_bracketed `]:` `:` )
    ( string_push_int text ( __bits `bswap` . address port ) )
    text
}

unsafe @ __connection sink _Descriptor socket inout _SocketAddress peer → TcpConn {
    ( __switch_on . socket fd __IPPROTO_TCP __TCP_NODELAY )
    @ TcpConn { ( shared_new [_Connection] @ _Connection { socket ( __address_text peer ) -1 F } ) }
}

/// Listens on `host`, or on every IPv4 address if it is empty. Port 0 takes a free one.
///     : TcpListener listener ( res_unwrap [TcpListener NetErr] ( tcp_listen `127.0.0.1` 0 ) )
///     ( string_starts_with ( tcp_local_addr listener ) `127.0.0.1:` )  // => T
@ tcp_listen s host i port → !TcpListener NetErr { ( tcp_listen_with_backlog host port 4096 ) }

/// `tcp_listen` with room for `backlog` connections that are not yet accepted.
unsafe @ tcp_listen_with_backlog s host i port i backlog → !TcpListener NetErr {
    : _Addresses addresses ( __resolve ? == ( strlen host ) 0 `0.0.0.0` host port )
    : ~ * _AddressInfo info # *_AddressInfo . addresses first
    ~ != info 0 {
        : _Descriptor socket @ _Descriptor { ( __c_socket . info family | __STREAM __SOCKET_FLAGS 0 ) }
        ( __switch_on . socket fd __SOL_SOCKET __SO_REUSEADDR )
        ? & == ( __c_bind . socket fd . info address . info length ) 0 == ( __c_listen . socket fd backlog ) 0 {
            ^ @ !TcpListener NetErr { T @ TcpListener { # s ( rcbox_new [_Descriptor] socket ) } }
        } {}
        ? == ( nurl_errno_get ) __EADDRINUSE { ^ @ !TcpListener NetErr { F NetAddrInUse } } {}
        = info # *_AddressInfo . info next
    }
    @ !TcpListener NetErr { F NetBind }
}

unsafe @ __listener_fd TcpListener l → i { . # *_Descriptor ( __state . l ctl ) fd }

/// Waits for a connection; `NetClosed` once the listener is closed.
@ tcp_accept TcpListener l → !TcpConn NetErr {
    ~ T {
        : ~ _SocketAddress peer @ _SocketAddress {}
        : ~ u32 length Z _SocketAddress
        : i fd ( __c_accept4 ( __listener_fd l ) peer length __SOCKET_FLAGS )
        ? >= fd 0 { ^ @ !TcpConn NetErr { T ( __connection @ _Descriptor { fd } peer ) } } {}
        ? ( __would_block fd ) { ( __await_descriptor ( __listener_fd l ) __POLLIN __NEVER ) }
        ? != ( nurl_errno_get ) __ECONNABORTED { break }
        {}
    }
    @ !TcpConn NetErr { F ? == ( nurl_errno_get ) __EINVAL NetClosed NetAccept }
}

/// Connects to the first address of `host` that answers.
///     ( res_is_err [TcpConn NetErr] ( tcp_connect `127.0.0.1` 70000 ) )  // => T
@ tcp_connect s host i port → !TcpConn NetErr { ( tcp_connect_timeout host port 0 ) }

/// `tcp_connect` that gives `NetTimeout` after `ms`, if that is positive.
unsafe @ tcp_connect_timeout s host i port i ms → !TcpConn NetErr {
    : i deadline ( __deadline_after ? > ms 0 ms -1 )
    : _Addresses addresses ( __resolve host port )
    : ~ * _AddressInfo info # *_AddressInfo . addresses first
    : ~ i32 error 0
    ~ != info 0 {
        : _Descriptor socket @ _Descriptor { ( __c_socket . info family | __STREAM __SOCKET_FLAGS 0 ) }
        = error ? == ( __c_connect . socket fd . info address . info length ) 0 0 ( nurl_errno_get )
        ? == # i error __EINPROGRESS {
            ? ! ( __await_descriptor . socket fd __POLLOUT deadline ) { ^ @ !TcpConn NetErr { F NetTimeout } } {}
            : ~ u32 length 4
            ( __c_getsockopt . socket fd __SOL_SOCKET __SO_ERROR error length )
        } {}
        ? == error 0 {
            : ~ _SocketAddress peer @ _SocketAddress {}
            ( memcpy ( __address_of [_SocketAddress] peer ) # s . info address ( __min . info length Z _SocketAddress ) )
            ^ @ !TcpConn NetErr { T ( __connection socket peer ) }
        } {}
        = info # *_AddressInfo . info next
    }
    @ !TcpConn NetErr { F ? == # i error __ETIMEDOUT NetTimeout NetOther }
}

// After a read or write has failed: waits if it would only have blocked, or else gives the error.
unsafe @ __retry * _Connection connection i events NetErr otherwise → !v NetErr {
    : i error ( nurl_errno_get )
    ? != error __EAGAIN { ^ @ !v NetErr { F ? | == error __EPIPE == error __ECONNRESET NetClosed otherwise } } {}
    ? ( __await_descriptor . . connection socket fd events ( __deadline_after . connection timeout_ms ) ) { ^ @ !v NetErr { T } } {}
    @ !v NetErr { F NetTimeout }
}

/// Waits for data and gives at most `max` bytes. The end of the stream is the error `NetClosed`.
unsafe @ tcp_read_chunk TcpConn c i max → !( Vec u ) NetErr {
    : *_Connection connection ( shared_ptr [_Connection] . c state )
    : i room ( __min max 0x100000 )
    : ( Vec u ) bytes ( vec_with_cap_packed [u] room )
    ~ ! . connection is_closed {
        ? <= room 0 { ^ @ !( Vec u ) NetErr { T bytes } } {}
        : i count ( read . . connection socket fd ( __vec_spare bytes room ) room )
        ? == count 0 { break } {}
        ? > count 0 {
            ( __vec_commit bytes count )
            ^ @ !( Vec u ) NetErr { T bytes }
        } {}
        \ ( __retry connection __POLLIN NetRead )
    }
    @ !( Vec u ) NetErr { F NetClosed }
}

unsafe @ __send TcpConn c ( Slice u ) bytes i flags → !v NetErr {
    : *_Connection connection ( shared_ptr [_Connection] . c state )
    : ~ i done 0
    ~ < done . bytes len {
        : i sent ( __c_send . . connection socket fd ( __offset . bytes data done ) - . bytes len done | flags __NO_SIGNAL )
        ? >= sent 0 { = done + done sent } { \ ( __retry connection __POLLOUT NetWrite ) }
    }
    @ !v NetErr { T }
}

/// Writes all the bytes.
@ tcp_write_all TcpConn c ( Vec u ) bytes → !v NetErr { ( __send c ( __view bytes ) 0 ) }

/// Writes `head` and then `body`, in as few packets as they fit.
@ tcp_write_all2 TcpConn c ( Vec u ) head ( Vec u ) body → !v NetErr {
    \ ( __send c ( __view head ) ? ( vec_is_empty [u] body ) 0 __MORE_FOLLOWS )
    ( tcp_write_all c body )
}

/// Writes text.
@ tcp_write_str TcpConn c s text → !v NetErr { ( __send c ( slice_of_str text ) 0 ) }

/// Makes a read or write that waits for `ms` give `NetTimeout`. 0 or less is no limit.
unsafe @ tcp_set_timeout TcpConn c i ms → v {
    : *_Connection connection ( shared_ptr [_Connection] . c state )
    = . connection timeout_ms ? > ms 0 ms -1
}

/// A view of the other side's `ip:port`.
unsafe @ tcp_peer_addr TcpConn c → s { ( __view_of . c state # s # i ( string_data . ( shared_ptr [_Connection] . c state ) peer ) ) }

/// The listener's `ip:port`.
@ tcp_local_addr TcpListener l → String {
    : ~ _SocketAddress address @ _SocketAddress {}
    : ~ u32 length Z _SocketAddress
    ( __c_getsockname ( __listener_fd l ) address length )
    ( __address_text address )
}

/// Closes the connection now, for every copy.
unsafe @ tcp_close_conn TcpConn c → v {
    : *_Connection connection ( shared_ptr [_Connection] . c state )
    = . connection is_closed T
    ( __c_shutdown . . connection socket fd 2 )
}

/// Stops listening now, for every copy, and wakes whoever waits in `tcp_accept`.
@ tcp_close_listener TcpListener l → v { ( __c_shutdown ( __listener_fd l ) 2 ) }

& `c` @ __c_accept4 i32 fd inout _SocketAddress peer inout u32 length i32 flags → i32

& `c` @ __c_bind i32 fd i address u32 length → i32

& `c` @ __c_connect i32 fd i address u32 length → i32

& `c` @ __c_freeaddrinfo i first → v

& `c` @ __c_getaddrinfo s host s port inout _AddressInfo hints inout i first → i32

& `c` @ __c_getnameinfo inout _SocketAddress address u32 length * u host u32 room i port u32 port_room i32 flags → i32

& `c` @ __c_getsockname i32 fd inout _SocketAddress address inout u32 length → i32

& `c` @ __c_getsockopt i32 fd i32 level i32 option inout i32 value inout u32 length → i32

& `c` @ __c_listen i32 fd i32 backlog → i32

& `c` @ __c_send i32 fd * u bytes i count i32 flags → i

& `c` @ __c_setsockopt i32 fd i32 level i32 option inout i32 value u32 length → i32

& `c` @ __c_shutdown i32 fd i32 how → i32

& `c` @ __c_socket i32 family i32 kind i32 protocol → i32
