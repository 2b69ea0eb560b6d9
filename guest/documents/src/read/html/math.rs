//! MathML on one line. Without brackets, the digits of a fraction or a power would run together.

/// The text before and after the child of `parent` that has this `index`.
pub fn brackets(parent: &str, index: usize) -> (&'static str, &'static str) {
    match (parent, index) {
        ("mfrac" | "mroot", 0) => ("(", ")"),
        ("mfrac", 1) => ("/(", ")"),
        ("mroot", 1) => ("^(1/(", "))"),
        ("msub" | "munder" | "msubsup" | "munderover", 1) => ("_(", ")"),
        ("msup" | "mover", 1) | ("msubsup" | "munderover", 2) => ("^(", ")"),
        ("mmultiscripts", 1..) => ("(", ")"),
        ("mfenced" | "mtr", 1..) => (", ", ""),
        ("mtable", 1..) => ("; ", ""),
        _ => ("", ""),
    }
}

/// Whether the order of the children of `name` matters.
pub fn counts_children(name: &str) -> bool {
    brackets(name, 1) != ("", "")
}
