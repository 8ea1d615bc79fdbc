//! Random edits. The expected output comes from a model of the import rules, and the expected bytes from a fresh build.

use std::fs::{self, File};

use fastrand::Rng;

use crate::support::Ran;
use crate::{Cached, FROM_THE_CACHE, knob};

const MAIN: &str = "$ `which`
$ `linked.nu`
& `digit` @ digit → i
unsafe @ main → v {
    ( printf `%ld %ld %ld %s` ( which ) ( linked ) ( digit ) ( pkg_version ) )
}
";
/// Where `which` is sought from src/main.nu, in order. The last always exists.
const WHICH: [&str; 4] = ["src/which", "which", "src/which.nu", "which.nu"];
const MANIFESTS: [&str; 2] = ["src/nurl.toml", "nurl.toml"];
const LIBRARIES: [&str; 2] = ["first/libdigit.a", "second/libdigit.a"];
const LINKED: [&str; 2] = ["src/a.nu", "src/b.nu"];
const FLAGS: [&[&str]; 5] =
    [&["-O0"], &["-O1"], &["--debug", "--split=2"], &["--coverage"], &["-O0", "--backend=c"]];
const DIGITS: u8 = 3;

struct Model {
    project: Cached,
    /// What each file that exists says.
    digits: std::collections::HashMap<&'static str, u8>,
    link: &'static str,
    flags: &'static [&'static str],
}

impl Model {
    fn new() -> Self {
        let project = Cached::new();
        project.write("src/main.nu", MAIN).sh(&format!(
            "for n in $(seq 0 {DIGITS}); do
                echo \"long digit(void) {{ return $n; }}\" | gcc -xc -c - -o digit.o; ar rc digit$n.a digit.o
            done; ln -s a.nu src/linked.nu"
        ));
        let mut model = Self { project, digits: [].into(), link: LINKED[0], flags: FLAGS[0] };
        for file in [WHICH[3], MANIFESTS[1], LIBRARIES[1], LINKED[0]] {
            model.set(file, 0);
        }
        model.set(LINKED[1], 1);
        model
    }

    /// Writes in place, and keeps the file's size and time.
    fn set(&mut self, file: &'static str, digit: u8) {
        let contents = match file {
            _ if WHICH.contains(&file) => format!("@ which → i {{ {digit} }}\n").into(),
            _ if LINKED.contains(&file) => format!("@ linked → i {{ {digit} }}\n").into(),
            _ if MANIFESTS.contains(&file) => format!("[package]\nversion = \"{digit}\"\n").into(),
            _ => self.project.bytes(&format!("digit{digit}.a")),
        };
        self.project.write(file, contents);
        let written = File::options().write(true).open(self.project.path(file)).unwrap();
        written.set_modified(std::time::UNIX_EPOCH).unwrap();
        self.digits.insert(file, digit);
    }

    fn first(&self, places: &[&'static str]) -> &'static str {
        places.iter().find(|place| self.digits.contains_key(*place)).unwrap()
    }

    fn expected(&self) -> String {
        let files = [self.first(&WHICH), self.link, self.first(&LIBRARIES), self.first(&MANIFESTS)];
        files.map(|file| self.digits[file].to_string()).join(" ")
    }

    /// The kinds of edit take turns, so that even a short run has them all. Says whether anything has changed.
    fn edit(&mut self, turn: u64, rng: &mut Rng) -> bool {
        let places = [&WHICH[..], &MANIFESTS, &LIBRARIES][turn as usize % 3];
        let current = self.first(places);
        let other_digit = (self.digits[current] + rng.u8(1..=DIGITS)) % (DIGITS + 1);
        match (turn / 3 % 3, turn % 3) {
            (0, _) => self.set(current, other_digit),
            (1, _) if current == places[0] => {
                fs::remove_file(self.project.path(current)).unwrap();
                self.digits.remove(current);
            }
            (1, _) => {
                let shadowed = places.iter().position(|place| *place == current).unwrap();
                self.set(places[rng.usize(..shadowed)], other_digit);
            }
            (_, 0) => {
                self.link = LINKED[usize::from(self.link == LINKED[0])];
                self.project.sh(&format!("ln -sf ../{} src/linked.nu", self.link));
            }
            (_, 1) => {
                self.flags = rng
                    .choice(FLAGS.iter().filter(|flags| **flags != self.flags).collect::<Vec<_>>())
                    .unwrap()
            }
            _ => return false,
        }
        true
    }

    fn build(&self, cache: &str) -> Ran {
        let mut command = self.project.building(&[&["src/main.nu", "app"], self.flags].concat());
        Ran::of(command.env("NURL_CACHE", cache).env("LIBRARY_PATH", "first:second")).exits(0)
    }
}

#[test]
fn a_cached_build_is_the_fresh_one_after_any_edit() {
    let seed = knob("NURL_EDITS_SEED", 1);
    let (mut model, mut rng) = (Model::new(), Rng::with_seed(seed));
    model.build("1");
    for turn in 0..knob("NURL_EDITS", 27) {
        let changed = model.edit(turn, &mut rng);
        let context = format!("seed {seed}, edit {turn}, {:?}", model.flags);
        let was_cached = model.build("1").stderr.contains(FROM_THE_CACHE);
        assert_eq!(model.project.output_of("app"), model.expected(), "{context}");
        assert!(changed || was_cached, "{context}: nothing changed, yet it was built again");
        let cached = model.project.bytes("app");
        assert!(!model.build("0").stderr.contains(FROM_THE_CACHE));
        assert!(cached == model.project.bytes("app"), "{context}: the bytes differ");
    }
}

#[test]
fn a_replaced_library_and_the_import_roots_count_too() {
    let project = Cached::new();
    project.write("app.nu", "$ `stdlib/std/extra.nu`\n@ main → v { ( nurl_println_int EXTRA ) }\n");
    project.sh(&format!("mkdir own; cp -r '{}/stdlib' own", env!("CARGO_MANIFEST_DIR")));
    let build = || {
        let mut command = project.building(&["-O0", "app.nu"]);
        command.env("NURL_STDLIB", "own");
        command
    };
    for value in ["1", "2"] {
        project.write("own/stdlib/std/extra.nu", format!(": i EXTRA {value}\n"));
        Ran::of(&mut build()).exits(0);
        assert_eq!(project.output_of("app"), value);
    }
    Ran::of(build().env_remove("NURL_STDLIB")).exits(1).says("cannot find");

    project.write("app.nu", "$ `lib/far.nu`\n@ main → v {}\n").write("lib/far.nu", "");
    project.sh("ln -s lib allowed");
    project.build(&["-O0", "app.nu", "--import-root=allowed"]);
    project.sh("ln -sfn own allowed");
    Ran::of(&mut project.building(&["-O0", "app.nu", "--import-root=allowed"])).exits(1);
}

#[test]
fn a_source_that_is_a_pipe_is_read_once_and_never_cached() {
    let project = Cached::new();
    project.sh("mkfifo piped.nu");
    for value in ["1", "2"] {
        std::thread::scope(|scope| {
            scope.spawn(|| project.write("piped.nu", crate::printing(value)));
            project.build(&["-O0", "piped.nu"]);
        });
        assert_eq!(project.output_of("piped"), value);
    }
}
