//! Races, kills, damage, and caches that cannot be used.

use std::fs;
use std::process::Stdio;
use std::time::Instant;

use fastrand::Rng;

use crate::support::Ran;
use crate::{Cached, FROM_THE_CACHE, knob, printing};

#[test]
fn eight_builds_at_once_each_get_their_own_program() {
    let project = Cached::new();
    for round in 0..knob("NURL_MISHAPS", 1) * 2 {
        // Pairs share a source and an output. Every other round, entries are removed while they are in use.
        let value = |pair: u64| 10 * round + pair;
        (0..4).for_each(|pair| _ = project.write(&format!("{pair}.nu"), printing(value(pair))));
        std::thread::scope(|scope| {
            for pair in (0..8).map(|build| build / 2) {
                let project = &project;
                scope.spawn(move || {
                    if round % 2 == 1 {
                        Ran::of(&mut project.nurl(&["cache", "clear"]));
                    }
                    project.build(&["-O0", &format!("{pair}.nu")]);
                    assert_eq!(project.output_of(&pair.to_string()), value(pair).to_string());
                });
            }
        });
    }
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_program_or_the_new() {
    let (project, mut rng) = (Cached::new(), Rng::with_seed(knob("NURL_MISHAPS_SEED", 1)));
    fs::create_dir(project.path("tmp")).unwrap();
    let products = || [project.bytes("app"), project.bytes("app.gcno")];
    let build = |value: u64| {
        // The lines move, so that the notes differ too.
        project.write("app.nu", "\n".repeat(value as usize) + &printing(value));
        let mut command = project.nurl(&["--coverage", "--split=2", "app.nu"]);
        command.env("TMPDIR", project.path("tmp")).stderr(Stdio::null()).spawn().unwrap()
    };
    assert!(build(0).wait().unwrap().success());
    for value in 1..=knob("NURL_MISHAPS", 1) * 8 {
        let start = Instant::now();
        assert!(build(2 * value).wait().unwrap().success());
        let (usual, old, signal) =
            (start.elapsed(), products(), [libc::SIGKILL, libc::SIGTERM][value as usize % 2]);

        let mut victim = build(2 * value + 1);
        std::thread::sleep(usual.mul_f64(rng.f64() * 1.1));
        // SAFETY: takes no pointers, and the child has not been collected yet.
        unsafe { libc::kill(victim.id() as libc::pid_t, signal) };
        victim.wait().unwrap();
        let left = products();

        assert!(build(2 * value + 1).wait().unwrap().success());
        assert_eq!(project.output_of("app"), (2 * value + 1).to_string());
        let new = products();
        // SIGKILL alone can come between the two renames.
        let is_between = signal == libc::SIGKILL && left[0] == old[0] && left[1] == new[1];
        assert!(left == old || left == new || is_between, "signal {signal}, round {value}");
    }
}

#[test]
fn a_damaged_entry_is_a_miss_and_is_replaced() {
    let (project, mut rng) = (Cached::new(), Rng::with_seed(knob("NURL_MISHAPS_SEED", 1)));
    project.write("app.nu", printing(1)).write("other.nu", printing(2));
    let build = |name| project.build(&["-O0", name]);
    build("app.nu");
    build("other.nu");
    let right = project.bytes("app");
    type Damage = fn(&mut [Vec<u8>], &mut Rng);
    let damages: [Damage; 4] = [
        |files, rng| files.iter_mut().for_each(|file| file.truncate(rng.usize(..file.len()))),
        |files, rng| {
            for file in files.iter_mut().filter(|file| !file.is_empty()) {
                let at = rng.usize(..file.len());
                file[at] ^= 1 << rng.u8(..8);
            }
        },
        |files, _| files.iter_mut().for_each(|file| file.fill(0)),
        // Each is whole, but under another's name.
        |files, _| files.rotate_left(1),
    ];
    for damage in damages {
        let paths = project.cached_files();
        let mut files: Vec<_> = paths.iter().map(|path| fs::read(path).unwrap()).collect();
        damage(&mut files, &mut rng);
        paths.iter().zip(files).for_each(|(path, file)| fs::write(path, file).unwrap());
        build("app.nu").says("compiled 1");
        assert!(project.bytes("app") == right);
        build("app.nu").says(FROM_THE_CACHE);
        build("other.nu");
    }
}

#[test]
fn a_cache_that_cannot_be_used_stops_no_build() {
    let project = Cached::new();
    let builds =
        |value: u8, change: &dyn Fn(&mut std::process::Command) -> &mut std::process::Command| {
            project.write("app.nu", printing(value));
            assert_eq!(Ran::of(change(&mut project.nurl(&["-O0", "app.nu"]))).exits(0).stderr, "");
            assert_eq!(project.output_of("app"), value.to_string());
        };
    builds(1, &|nurl| {
        nurl.env_remove("HOME").env_remove("XDG_CACHE_HOME").env_remove("NURL_CACHE_DIR")
    });
    // Not even root can make a folder there.
    builds(2, &|nurl| nurl.env("NURL_CACHE_DIR", "app.nu/cache"));
    builds(3, &|nurl| nurl.env("NURL_CACHE", "0"));
    builds(4, &|nurl| nurl.env("NURL_OBJ_CACHE_MB", "0"));
    assert!(!project.path("cache").exists());
    // The next entry meets a full disk.
    project.sh("mkdir -p cache/store-1; ln -s /dev/full cache/store-1/incoming");
    builds(5, &|nurl| nurl);
    Ran::of(project.nurl(&["app.nu"]).env("NURL_OBJ_CACHE_MB", "lots"))
        .exits(2)
        .says("count of MiB");
}

#[test]
fn a_failed_build_leaves_the_program_its_notes_and_its_counts() {
    let project = Cached::new();
    project.write("app.nu", printing(1));
    project.build(&["--coverage", "app.nu"]);
    project.output_of("app");
    let files = || ["app", "app.gcno", "app.gcda"].map(|name| project.bytes(name));
    let (before, fail) = (files(), || Ran::of(&mut project.nurl(&["--coverage", "app.nu"])));
    for broken in [printing("("), "& `c` @ absent → i\nunsafe @ main → i { ( absent ) }\n".into()]
    {
        project.write("app.nu", broken);
        fail().exits(1);
        assert!(files() == before);
    }
    project.write("app.nu", printing(2)).sh("mv app.gcno kept; mkdir app.gcno");
    fail().exits(2).says("app.gcno");
    project.sh("rmdir app.gcno; mv kept app.gcno");
    assert!(files() == before);
    assert_eq!(project.sh("ls -A"), "app\napp.gcda\napp.gcno\napp.nu\ncache\n");
}

#[test]
fn a_running_program_keeps_its_binary() {
    let project = Cached::new();
    let waiting =
        |status| format!("& `c` @ getchar → i32\nunsafe @ main → i {{ ( getchar ) {status} }}\n");
    project.write("app.nu", waiting(1));
    project.build(&["-O0", "app.nu"]);
    let old = project.bytes("app");
    let mut running = project.command(project.path("app")).stdin(Stdio::piped()).spawn().unwrap();
    project.write("app.nu", waiting(2));
    project.build(&["-O0", "app.nu"]);
    assert!(fs::read(format!("/proc/{}/exe", running.id())).unwrap() == old);
    assert_eq!(running.wait().unwrap().code(), Some(1));
    Ran::of(&mut project.command(project.path("app"))).exits(2);
}
