//! Whether a pattern looks for a CR by name. Only then is the CR of a CRLF a part of its line.

use regex_syntax::ast::parse::Parser;
use regex_syntax::ast::{Ast, ClassSet, ClassSetItem, RepetitionKind};

/// `[^\r]` and `\s` do not count. Across lines, neither does a way to say "either line end", such as `\r?\n`.
/// The pattern's nesting has been checked.
pub fn spells_out_cr(pattern: &str, multiline: bool) -> bool {
    Parser::new().parse(pattern).is_ok_and(|parsed| in_pattern(&parsed, multiline))
}

fn in_pattern(pattern: &Ast, multiline: bool) -> bool {
    let inner = |part| in_pattern(part, multiline);
    match pattern {
        _ if multiline && does_without_cr(pattern) => false,
        Ast::Repetition(repetition) => inner(&repetition.ast),
        Ast::Group(group) => inner(&group.ast),
        Ast::Alternation(alternation) => alternation.asts.iter().any(inner),
        Ast::Concat(concat) => concat.asts.iter().any(inner),
        single => is_or_lists(single, '\r'),
    }
}

fn does_without_cr(pattern: &Ast) -> bool {
    match pattern {
        Ast::Repetition(repetition) => {
            matches!(repetition.op.kind, RepetitionKind::ZeroOrOne | RepetitionKind::ZeroOrMore)
                && is_or_lists(&repetition.ast, '\r')
        }
        Ast::Alternation(alternation) => alternation.asts.iter().any(|part| is_or_lists(part, '\n')),
        single => is_or_lists(single, '\n'),
    }
}

fn is_or_lists(pattern: &Ast, wanted: char) -> bool {
    match pattern {
        Ast::Literal(literal) => literal.c == wanted,
        Ast::ClassBracketed(class) => {
            !class.negated && matches!(&class.kind, ClassSet::Item(item) if in_class(item, wanted))
        }
        _ => false,
    }
}

fn in_class(item: &ClassSetItem, wanted: char) -> bool {
    match item {
        ClassSetItem::Literal(literal) => literal.c == wanted,
        ClassSetItem::Union(union) => union.items.iter().any(|item| in_class(item, wanted)),
        _ => false,
    }
}
