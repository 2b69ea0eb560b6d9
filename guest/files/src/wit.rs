//! The code that is generated from the WIT world.

#![allow(unsafe_code, reason = "the generated code implements the canonical ABI")]
#![cfg_attr(not(target_arch = "wasm32"), allow(dead_code, reason = "nothing is exported natively"))]

wit_bindgen::generate!({ path: "../../wit", world: "files", generate_all, default_bindings_module: "crate::wit" });
