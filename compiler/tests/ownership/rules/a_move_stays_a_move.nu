// Whatever else the function does, `= outer inner` hands the value over and makes no copy.
$ `../../support/say.nu`

: Ticket { i number }

@ Ticket_drop sink Ticket ticket → v {}

@ Ticket_clone Ticket ticket → Ticket { @ Ticket { + . ticket number 100 } }

// The loop shows that `shown` may own, so the body is lowered a second time.
@ main → v {
    : ~ Ticket outer @ Ticket { 1 }
    ? T {
        : Ticket inner @ Ticket { 2 }
        = outer inner
    } {}
    : ~ Ticket shown outer
    ~ < . shown number 3 {
        ( say . shown number )  // out: 2
        = shown @ Ticket { 3 }
    }
}
