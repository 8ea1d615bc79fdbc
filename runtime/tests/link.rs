//! The object links with nothing but libc and libgcc's unwinder, and under a sanitizer.

use std::fs;
use std::process::Command;

const PROGRAM: &str = r#"
#include <stdio.h>
#include <stdlib.h>
void __nurl_start(int, char **), nurl_println(const char *);
char *nurl_str_float(double);
int main(int argc, char **argv) {
    __nurl_start(argc, argv);
    char *text = nurl_str_float(1.5e300);
    puts("first");
    nurl_println(text);
    free(text);
}
"#;

#[test]
fn links_with_only_libc() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.c"), PROGRAM).unwrap();
    fs::write(folder.path().join("runtime.o"), nurl_runtime::OBJECT).unwrap();
    for flags in
        [&["-nodefaultlibs", "-lgcc_eh", "-lc"][..], &["-fsanitize=address", "-Wl,--gc-sections"]]
    {
        let mut link = Command::new("gcc");
        link.current_dir(&folder).args(["main.c", "runtime.o", "-o", "main"]).args(flags);
        assert!(link.status().unwrap().success(), "{flags:?}");
        let run = Command::new(folder.path().join("main")).output().unwrap();
        assert!(run.status.success(), "{flags:?}");
        assert_eq!(run.stdout, b"first\n1.5e+300\n");
    }
}
