//! The parts of the language that need more than one program: finding imports, and meeting C code.

mod support;

use support::{NURL, NURLC, Project, Ran};

fn run(project: &Project, program: &str) -> Ran {
    Ran::of(project.command(NURL).args(["run", "-O0", program]).env("LIBRARY_PATH", project.root()))
}

#[test]
fn an_import_is_sought_beside_its_file_then_here_then_with_its_extension() {
    let project = Project::new();
    project.write("src/app.nu", "$ `which`\n@ main → i { WHICH }\n");
    for (status, path) in (1..).zip(["which.nu", "src/which.nu", "which", "src/which"]) {
        project.write(path, format!(": i WHICH {status}\n"));
        run(&project, "src/app.nu").exits(status);
    }
}

#[test]
fn structs_reach_c_as_the_platform_passes_them() {
    let project = Project::new();
    project.write(
        "shapes.c",
        "typedef struct { double x; int n; } Mixed;
typedef struct { float x, y, z; } Floats;
typedef struct { long a, b, c; } Large;
typedef struct { long a, b; } Pair;
Mixed mixed(Mixed m) { return (Mixed){m.n, m.x}; }
Floats floats(Floats f) { return (Floats){f.z, f.x, f.y}; }
Large large(char by, Large l) { return (Large){l.c * by, l.b, l.a}; }
/* One register is left for p, so all of it goes on the stack and `last` takes that register. */
long crowded(long a, long b, long c, long d, long e, Pair p, long last) {
    return p.a * 100 + p.b * 10 + last;
}
",
    );
    project.sh("gcc -O2 -c shapes.c && ar rc libshapes.a shapes.o");
    project.write(
        "app.nu",
        ": Mixed { f x  i32 n }
: Floats { f32 x  f32 y  f32 z }
: Large { i a  i b  i c }
: Pair { i a  i b }
& `shapes` @ mixed Mixed m → Mixed
& `shapes` @ floats Floats f → Floats
& `shapes` @ large i8 by Large l → Large
& `shapes` @ crowded i a i b i c i d i e Pair p i last → i
unsafe @ main → v {
    : m ( mixed @ Mixed { 2.0 -3 } )
    : t ( floats @ Floats { 1.0 2.0 3.0 } )
    : l ( large -2 @ Large { 4 5 6 } )
    ( printf `%g %d, %g %g %g, ` . m x . m n . t x . t y . t z )
    ( printf `%ld %ld, %ld` . l a . l c ( crowded 0 0 0 0 0 @ Pair { 7 8 } 9 ) )
}
",
    );
    assert_eq!(run(&project, "app.nu").exits(0).stdout, "-3 2, 3 1 2, -12 4, 789");
}

#[test]
fn c_calls_a_file_without_main_by_plain_names() {
    let project = Project::new();
    project
        .write("maths.nu", "@ scale i n f by → f { * # f n by }\n")
        .write("app.c", "double scale(long, double);\nint main(void) { return scale(6, 7.0); }\n");
    project.write("maths.ll", Ran::of(project.command(NURLC).arg("maths.nu")).exits(0).stdout);
    let runtime = Ran::of(project.command(NURL).arg("runtime-path")).exits(0).stdout;
    let mut link = project.command("clang-19");
    Ran::of(link.args(["app.c", "maths.ll", runtime.trim_end(), "-lm", "-o", "app"])).exits(0);
    Ran::of(&mut project.command(project.path("app"))).exits(42);
}

#[test]
fn c_calls_back_a_function_that_is_also_declared_foreign() {
    let project = Project::new();
    project
        .write("twice.c", "long step(long);\nlong twice(long n) { return step(step(n)); }\n")
        .write(
            "app.nu",
            "& `twice` @ twice i n → i
& `c` @ step i n → i
@ step i n → i { * n 3 }
unsafe @ main → i { ( twice 2 ) }
",
        );
    project.sh("gcc -c twice.c && ar rc libtwice.a twice.o");
    run(&project, "app.nu").exits(18);
}
