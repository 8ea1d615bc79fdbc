//! What rests on perf events: `perf record`, and the hardware counter.

use crate::support::Project;
use crate::{function, loops, wb};

#[test]
fn samples_have_whole_stacks_without_frame_pointers() {
    let project = Project::new();
    project.write(
        "busy.c",
        "#include <pthread.h>
         #include <time.h>
         static volatile long sink;
         __attribute__((noipa)) void burn(long ms) {
             struct timespec now;
             do { for (int n = 0; n < 200000; n++) sink++; clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now); }
             while (now.tv_nsec < ms * 1000000);
         }
         __attribute__((noipa)) void *light(void *unused) { burn(100); return 0; }
         __attribute__((noipa)) void heavy(void) { burn(300); sink++; }
         int main(void) { pthread_t thread; pthread_create(&thread, 0, light, 0); heavy(); pthread_join(thread, 0); }",
    );
    project.sh("gcc -O2 -fomit-frame-pointer busy.c -o busy -pthread");
    let recorded = project
        .wb(&[
            "perf",
            "record",
            "sh",
            "--frequency",
            "1000",
            "--only",
            "busy",
            "--json",
            "-",
            "--",
            "-c",
            "./busy; true",
        ])
        .exits(0)
        .json();
    let total = |name| function(&recorded, name)["total"].as_u64().unwrap();
    assert!(
        (200..=450).contains(&total("heavy")) && (60..=160).contains(&total("light")),
        "{}",
        recorded["functions"]
    );
    assert!(total("main") >= total("heavy"));
    assert_eq!(recorded["programs"][0]["threads"], 2);
}

/// Without a PMU, the same command has to say so.
#[test]
fn the_hardware_counter_agrees_with_arithmetic_or_is_reported_missing() {
    let project = loops();
    let ran = wb(&project, "perf count ./base --counter pmu --json -");
    let has_pmu = std::fs::read_dir("/sys/bus/event_source/devices")
        .unwrap()
        .any(|device| device.unwrap().path().join("events/instructions").exists());
    if has_pmu {
        let instructions = ran.exits(0).json()["instructions"].as_u64().unwrap();
        assert!((10_000_002..10_500_000).contains(&instructions), "{instructions}");
    } else {
        ran.exits(2).says("the pmu counter does not work here");
    }
}

#[test]
fn a_program_that_fails_keeps_its_samples() {
    let project = Project::new();
    let source = "#include <stdlib.h>
        #include <time.h>
        void spin(void) { while (clock() < CLOCKS_PER_SEC / 20) for (volatile int n = 0; n < 99999; n++); }
        int main(void) { spin(); abort(); }";
    project.write("dies.c", source).sh("gcc dies.c -o dies");
    let recorded = wb(&project, "perf record ./dies --json -").exits(1).says("up to then").json();
    assert_eq!(recorded["failure"], "./dies was killed by SIGABRT");
    assert!(function(&recorded, "spin")["total"].as_u64() > Some(0));
}
