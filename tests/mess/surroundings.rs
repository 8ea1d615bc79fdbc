//! Mess around `nurl-wb`: odd paths, missing rights, a full disk, a closed pipe and Ctrl-C.

use crate::desk::Desk;
use crate::mishaps::Mishaps;

#[test]
fn an_interrupt_ends_the_program_and_leaves_nothing() {
    let desk = Desk::new();
    assert_ne!(desk.sh("id -u"), "0\n");
    let mut count = desk.line("nurl-wb perf count sh -- -c 'touch started; sleep 60'");
    assert_eq!(count.interrupted_when(|| desk.path("started").exists()).status, None);
    desk.nothing_is_left();
}
