//! The commands of a GitHub workflow or a GitLab job.

use yaml_rust2::{Yaml, YamlLoader};

use crate::page::Step;

pub fn steps(text: &str) -> Vec<Step> {
    let mut scripts = Vec::new();
    for document in YamlLoader::load_from_str(text).unwrap() {
        collect(&document, false, &mut scripts);
    }
    if scripts.is_empty() {
        return vec![Step::Fault("this job has no command".into())];
    }
    scripts.iter().flat_map(|script| script.lines()).map(Step::command).collect()
}

fn collect(node: &Yaml, is_script: bool, scripts: &mut Vec<String>) {
    match node {
        Yaml::String(script) if is_script => scripts.push(script.clone()),
        Yaml::Array(items) => items.iter().for_each(|item| collect(item, is_script, scripts)),
        Yaml::Hash(fields) => {
            let mut own = Vec::new();
            for (key, value) in fields {
                let key = key.as_str().unwrap_or_default();
                collect(value, key == "run" || key.ends_with("script"), &mut own);
            }
            for (name, values) in node["strategy"]["matrix"].as_hash().into_iter().flatten() {
                let variable = format!("${{{{ matrix.{} }}}}", name.as_str().unwrap());
                let job = |value: &Yaml| {
                    let value = value.as_i64().unwrap().to_string();
                    Vec::from_iter(own.iter().map(|script| script.replace(&variable, &value)))
                };
                own = values.as_vec().unwrap().iter().flat_map(job).collect();
            }
            scripts.extend(own);
        }
        _ => {}
    }
}
