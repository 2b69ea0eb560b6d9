//! Whether a pattern looks for a CR by name. Only then is the CR of a CRLF a part of its line.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, ClassSet, ClassSetItem};

/// `[^\r]` and `\s` do not count. The pattern's nesting has been checked.
pub fn spells_out_cr(pattern: &str) -> bool {
    Parser::new().parse(pattern).is_ok_and(|parsed| in_pattern(&parsed))
}

fn in_pattern(pattern: &Ast) -> bool {
    match pattern {
        Ast::Literal(literal) => literal.c == '\r',
        Ast::ClassBracketed(class) => {
            !class.negated && matches!(&class.kind, ClassSet::Item(item) if in_class(item))
        }
        Ast::Repetition(repetition) => in_pattern(&repetition.ast),
        Ast::Group(group) => in_pattern(&group.ast),
        Ast::Alternation(alternation) => alternation.asts.iter().any(in_pattern),
        Ast::Concat(concat) => concat.asts.iter().any(in_pattern),
        _ => false,
    }
}

fn in_class(item: &ClassSetItem) -> bool {
    match item {
        ClassSetItem::Literal(literal) => literal.c == '\r',
        ClassSetItem::Union(union) => union.items.iter().any(in_class),
        _ => false,
    }
}
