//! Makes the flat world, its functions and their descriptions from the list of tools.
//!
//! The world has no named types, which would become imports. Hosts show a model no comments on
//! parameters, so a function's description explains them too.

use std::error::Error;
use std::path::Path;

use rootbound_kit::{Definition, Param, Settings, Type};
use serde_json::{Map, json};

const SECTION_VERSION: u8 = 1;

fn main() -> Result<(), Box<dyn Error>> {
    let tools = rootbound_files::definitions(&Settings::default());
    let out = std::env::var("OUT_DIR")?;
    std::fs::write(Path::new(&out).join("functions.rs"), bindings(&tools))?;
    std::fs::write(Path::new(&out).join("package-docs"), package_docs(&tools))?;
    Ok(())
}

fn bindings(tools: &[Definition]) -> String {
    let exports: String = tools.iter().map(export).collect();
    let world = format!(
        "package rootbound:flat@0.1.0; world flat {{ import rootbound:files/tools@0.1.0; {exports} }}"
    );
    let functions: String = tools.iter().map(function).collect();
    format!(
        r#"wit_bindgen::generate!({{ path: "../../wit", inline: {world:?}, world: "rootbound:flat/flat", generate_all }});
        impl Guest for Flat {{ {functions} }}"#
    )
}

fn export(tool: &Definition) -> String {
    let declare = |param: &Param| {
        let kind = match param.kind {
            Type::Flag => "bool",
            Type::Count(_) => "u64",
            Type::Texts => "list<string>",
            _ => "string",
        };
        let kind = if param.required { kind.into() } else { format!("option<{kind}>") };
        format!("%{}: {kind}", kebab(param.name))
    };
    let params: Vec<_> = flat_params(tool).iter().map(declare).collect();
    format!("export %{}: func({}) -> result<string, string>;", kebab(&tool.name), params.join(", "))
}

fn function(tool: &Definition) -> String {
    let declare = |param: &Param| {
        let kind = match param.kind {
            Type::Flag => "bool",
            Type::Count(_) => "u64",
            Type::Texts => "Vec<String>",
            _ => "String",
        };
        let kind = if param.required { kind.into() } else { format!("Option<{kind}>") };
        format!("r#{}: {kind},", param.name)
    };
    let name = &tool.name;
    let params = flat_params(tool);
    let declared: String = params.iter().map(declare).collect();
    let passed: String = params.iter().map(|param| format!("{0:?}: r#{0},", param.name)).collect();
    format!(
        "fn {name}({declared}) -> Result<String, String> {{ call({name:?}, serde_json::json!({{ {passed} }})) }}\n"
    )
}

/// A list of records becomes the fields of one record, which a tool takes at the top too.
fn flat_params(tool: &Definition) -> Vec<Param> {
    let fields = |param: &'static Param| match param.kind {
        Type::Records(fields) => fields,
        _ => std::slice::from_ref(param),
    };
    tool.params.iter().flat_map(fields).filter(|param| param.is_listed).copied().collect()
}

/// cargo-component leaves comments out of a component. `wit-parser`'s own encoder is no help: it files
/// exports under `funcs`, and Wassette looks only under `func_exports`.
fn package_docs(tools: &[Definition]) -> Vec<u8> {
    let functions: Map<_, _> =
        tools.iter().map(|tool| (kebab(&tool.name), json!({ "docs": describe(tool) }))).collect();
    let docs = json!({ "worlds": { "flat": { "func_exports": functions } } });
    [&[SECTION_VERSION], docs.to_string().as_bytes()].concat()
}

fn describe(tool: &Definition) -> String {
    let mut text = tool.description.clone();
    for param in flat_params(tool) {
        if let Type::Choice(choices) = param.kind {
            text += &format!(" {} is one of {}.", param.name, choices.join(", "));
        }
        if !param.description.is_empty() {
            text += &format!(" {}: {}.", param.name, param.description);
        }
    }
    kebab(&text)
}

fn kebab(text: &str) -> String {
    text.replace('_', "-")
}
