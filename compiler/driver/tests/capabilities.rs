//! Every function of the standard library that reaches outside the process needs a capability.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use nurl_driver::{BuildError, BuildOptions, Capability, ErrorFormat, Input};
use nurl_mir::sandbox::foreign_functions;
use nurl_syntax::ast::{FunctionBody, Mode};
use nurl_syntax::{Interner, SourceMap, lex, parser};

/// The modules that are there to reach outside, each with what its functions need: empty where that varies.
const OUTWARD_MODULES: [(&str, &str); 10] = [
    ("core/posix.nu", ""),
    ("ext/env.nu", ""),
    ("std/fs.nu", "files"),
    ("std/fs_file.nu", "files"),
    ("std/fs_glob.nu", "files"),
    ("std/fs_stat.nu", ""),
    ("std/mmap.nu", "files"),
    ("std/net.nu", "net"),
    ("std/process.nu", "os"),
    ("std/process_child.nu", "os"),
];

/// Functions of those modules that only look at a value, or at the process itself.
const HARMLESS: &str = "
    munmap madvise nurl_errno_get nurl_errno_set nurl_stdin_read nurl_dirent_name nurl_native_constant
    posix_const errno_kind posix_pollfd_size posix_pollfd_set posix_pollfd_revents nurl_wait_is_exited
    nurl_wait_exit_status nurl_wait_is_signaled nurl_wait_term_sig env_args_count env_arg env_args_list env_exit
    file_is_open file_raw fs_match fs_match_glob stat_kind stat_mode_bits stat_is_file stat_is_dir
    stat_is_symlink stat_mode_string mapped_of_bytes mapped_len mapped_bytes mapped_ptr net_err_name
    tcp_set_timeout tcp_peer_addr process_err_name output_exit_code output_success output_free output_stdout
    output_stderr output_stdout_len output_stderr_len proc_pid proc_last_io_err proc_close_stdin proc_eof";

/// Functions of the other modules that reach outside.
const ALSO_OUTWARD: &str = "
    nurl_read_file nurl_dir_list_open nurl_dir_list_next nurl_dir_list_close realpath fopen fclose feof fputs
    fputc fread fwrite fseek ftell nurl_signal_install_shutdown nurl_signal_trigger_shutdown getenv access
    csv_table_load csv_table_load_dialect csv_table_load_typed_f csv_table_write wait_readable wait_writable
    bufreader_open path_canonical";

struct Declared {
    module: &'static str,
    name: String,
    is_foreign: bool,
    /// Each with its mode. None for a generic function.
    params: Option<Vec<String>>,
}

fn declarations() -> Vec<Declared> {
    let mut found = Vec::new();
    for &(module, text) in nurl_stdlib::FILES {
        let (mut sources, mut faults) = (SourceMap::default(), Vec::new());
        let file = sources.add(module.into(), module.into(), text.into(), true).unwrap();
        let tokens = lex(&sources[file], &mut Interner::default(), &mut faults);
        for function in parser::scan_declarations(&sources, &tokens, &mut faults).functions {
            let params = function.params.iter().map(|param| {
                let mode = if param.mode == Mode::Inout { "inout " } else { "" };
                format!("{mode}{}", sources.text(param.ty.span))
            });
            found.push(Declared {
                module,
                name: sources.text(function.name.span).into(),
                is_foreign: matches!(function.body, FunctionBody::Foreign { .. }),
                params: function.type_params.is_empty().then(|| params.collect()),
            });
        }
    }
    found
}

#[test]
fn the_table_lists_exactly_the_c_functions_that_the_library_declares() {
    let declarations = declarations();
    let foreign = declarations.iter().filter(|declared| declared.is_foreign);
    let declared: BTreeSet<_> = foreign.map(|it| it.name.trim_start_matches("__c_")).collect();
    let listed: BTreeSet<_> = foreign_functions().keys().copied().collect();
    let differences: Vec<_> = declared.symmetric_difference(&listed).collect();
    assert!(
        differences.is_empty(),
        "add to or remove from mir/src/sandbox/table.rs: {differences:?}"
    );
}

/// The sandbox's complaint about a call of each function that it refuses.
fn refusals(functions: &[&Declared]) -> BTreeMap<String, String> {
    let mut source = String::new();
    for (number, function) in functions.iter().enumerate() {
        let params = function.params.iter().flatten().enumerate();
        let (params, args): (String, String) =
            params.map(|(index, ty)| (format!("{ty} p{index} "), format!("p{index} "))).unzip();
        source +=
            &format!("unsafe @ call{number} {params}→ v {{ ( {} {args}) {{}} }}\n", function.name);
    }
    let modules: BTreeSet<_> = functions.iter().map(|function| function.module).collect();
    source.extend(modules.iter().map(|module| format!("$ `stdlib/{module}`\n")));
    let options = BuildOptions {
        sandbox: Some(vec![Capability::Ffi]),
        error_format: ErrorFormat::Json,
        ..BuildOptions::default()
    };
    let compiled =
        nurl_driver::compile(Input::Text(Path::new("all.nu"), &source), &options, None, |_| Ok(()));
    let Err(BuildError::Rejected(errors)) = compiled else { panic!("{compiled:?}") };
    let errors =
        errors.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let refusal = |error: serde_json::Value| {
        assert_eq!(error["code"], "E0215", "{error}");
        let function = functions[error["line"].as_u64().unwrap() as usize - 1];
        (function.name.clone(), error["message"].to_string())
    };
    errors.filter(|error| error["severity"] == "error").map(refusal).collect()
}

#[test]
fn a_function_needs_a_capability_where_its_module_or_a_list_says_so() {
    let declarations = declarations();
    let is_public = |it: &&Declared| it.params.is_some() && it.name.starts_with(char::is_lowercase);
    // The compiler writes the calls of assertions itself.
    let public: Vec<_> =
        declarations.iter().filter(is_public).filter(|it| !it.name.starts_with("assert")).collect();
    assert!(public.len() > 700);
    let (refused, mut wrong) = (refusals(&public), Vec::new());
    let is_in = |list: &str, name: &str| list.split_whitespace().any(|listed| listed == name);
    for Declared { module, name, .. } in public {
        let usual = OUTWARD_MODULES.iter().find(|outward| outward.0 == *module).map(|it| it.1);
        let wanted = match usual {
            Some(_) if is_in(HARMLESS, name) => None,
            None if is_in(ALSO_OUTWARD, name) => Some(""),
            usual => usual,
        };
        let is_right = match (refused.get(name), wanted) {
            (Some(message), Some(wanted)) => {
                wanted.is_empty() || message.contains(&format!("needs `{wanted}`,"))
            }
            (found, wanted) => found.is_none() && wanted.is_none(),
        };
        wrong.extend((!is_right).then(|| format!("{module}: {name}: {:?}", refused.get(name))));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
