//! Follows the fields of a header or footer. None is copied: a field can fetch a file or start a program.

use crate::report::front::Front;
use crate::report::markup::escape;

/// The most characters of a title or an author that are put into a header.
const MAX_PROPERTY: usize = 255;
/// Only the first word of a field's code counts.
const MAX_CODE: usize = 255;

/// What takes the place of a field's result.
pub enum StandIn {
    /// The code of a new field.
    PageField(&'static str),
    /// Escaped text.
    Text(String),
}

enum State {
    Code(String),
    /// The result that the template holds stays, as text.
    Kept,
    /// The stand-in is taken when it is written.
    Replaced(Option<StandIn>),
}

struct Field {
    state: State,
    /// Whether it is in the code of another field, or in a result that is replaced.
    is_hidden: bool,
}

/// The fields that are open, the innermost last.
#[derive(Default)]
pub struct Fields(Vec<Field>);

impl StandIn {
    pub fn for_code(code: &str, front: &Front<'_>) -> Option<Self> {
        let name = code
            .trim_start()
            .split(|character: char| character.is_whitespace() || character == '\\')
            .next()?;
        match &*name.to_ascii_uppercase() {
            "PAGE" => Some(Self::PageField("PAGE")),
            // A wide table divides the report into sections.
            "NUMPAGES" | "SECTIONPAGES" => Some(Self::PageField("NUMPAGES")),
            "TITLE" => Some(Self::text(front.title)),
            "AUTHOR" => Some(Self::text(front.author.unwrap_or_default())),
            _ => None,
        }
    }

    /// For a content control that shows the property at `path`.
    pub fn for_binding(path: &str, front: &Front<'_>) -> Option<Self> {
        match path.split_once("coreProperties")?.1.rsplit(':').next()?.trim_end_matches("[1]") {
            "title" => Self::for_code("TITLE", front),
            "creator" => Self::for_code("AUTHOR", front),
            _ => None,
        }
    }

    fn text(text: &str) -> Self {
        Self::Text(escape(&text.chars().take(MAX_PROPERTY).collect::<String>()))
    }
}

impl Fields {
    /// Whether the content that comes now is left out.
    pub fn hides_content(&self) -> bool {
        self.0.last().is_some_and(|field| field.is_hidden || !matches!(field.state, State::Kept))
    }

    pub fn begin(&mut self) {
        self.0.push(Field { state: State::Code(String::new()), is_hidden: self.hides_content() });
    }

    pub fn add_code(&mut self, more: &str) {
        if let Some(Field { state: State::Code(code), .. }) = self.0.last_mut()
            && code.len() < MAX_CODE
        {
            *code += more;
        }
    }

    /// The code of the innermost field, if its result has not begun.
    pub fn code(&self) -> Option<&str> {
        match &self.0.last()?.state {
            State::Code(code) => Some(code),
            _ => None,
        }
    }

    pub fn begin_result(&mut self, stand_in: Option<StandIn>) {
        if let Some(field) = self.0.last_mut() {
            field.state = if stand_in.is_some() { State::Replaced(stand_in) } else { State::Kept };
        }
    }

    /// What is to be written for the innermost field, the first time that this is asked.
    pub fn take_stand_in(&mut self) -> Option<StandIn> {
        match self.0.last_mut()? {
            Field { state: State::Replaced(stand_in), is_hidden: false } => stand_in.take(),
            _ => None,
        }
    }

    pub fn end(&mut self) {
        self.0.pop();
    }
}
