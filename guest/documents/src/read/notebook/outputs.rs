//! What a cell has printed, shown or raised.

use super::clean::{as_displayed, without_base64};
use super::json::Json;
use crate::read::conversion::Conversion;
use crate::read::flow::image_mark;
use crate::read::html::{self, Position, RaisedClasses};
use crate::read::markdown::Markdown;
use crate::read::problem::{Outcome, Problem};

/// The forms in which one result is stored.
#[derive(Default)]
struct Forms<'a> {
    plain: Json<'a>,
    markdown: Json<'a>,
    html: Json<'a>,
    json: Json<'a>,
    has_image: bool,
    /// Such as a script, a widget or a PDF.
    has_other: bool,
}

pub fn add(output: Json<'_>, conversion: &mut Conversion<'_>) -> Outcome<()> {
    let [kind, data, name, message, traceback] =
        output.get(["output_type", "data", "ename", "evalue", "traceback"])?;
    if kind.is("error") || kind.is("pyerr") {
        let summary = format!("{}: {}", printed(name.text()?)?, printed(message.text()?)?);
        let mut text = printed(traceback.joined("\n")?)?;
        if !text.contains(summary.trim_end_matches([':', ' ', '\n'])) {
            text += &summary;
        }
        conversion.output.block("<!-- Error -->")?;
        return add_printed(&text, &mut conversion.output);
    }
    conversion.output.block("<!-- Output -->")?;
    // Streams, and all outputs before version 4, have their forms beside their type.
    Forms::of(if data.is_object() { data } else { output })?.write(conversion)
}

impl<'a> Forms<'a> {
    fn of(data: Json<'a>) -> Outcome<Self> {
        let mut forms = Self::default();
        let mut members = data.members();
        while let Some((key, value)) = members.next_member()? {
            match &*key.text()? {
                "text/plain" | "text" => forms.plain = value,
                "text/markdown" | "markdown" => forms.markdown = value,
                "text/latex" | "latex" if forms.markdown.is_absent() => forms.markdown = value,
                "text/html" | "html" => forms.html = value,
                "application/json" | "json" => forms.json = value,
                "png" | "jpeg" | "svg" => forms.has_image = true,
                key if key.starts_with("image/") => forms.has_image = true,
                key => forms.has_other |= key.contains('/') || matches!(key, "javascript" | "pdf"),
            }
        }
        Ok(forms)
    }

    /// Plain text is preferred, unless it only names an object.
    fn write(self, conversion: &mut Conversion<'_>) -> Outcome<()> {
        let plain = printed(self.plain.text()?)?;
        let name = plain.trim();
        let is_only_a_name =
            name.is_empty() || (name.starts_with('<') && name.ends_with('>') && !name.contains('\n'));
        if self.has_image && is_only_a_name {
            return conversion.output.block(&image_mark(name.trim_matches(['<', '>'])));
        }
        add_printed(&plain, &mut conversion.output)?;
        if self.has_image {
            conversion.output.block(&image_mark(""))
        } else if is_only_a_name {
            self.write_richer(conversion)
        } else {
            Ok(())
        }
    }

    fn write_richer(self, conversion: &mut Conversion<'_>) -> Outcome<()> {
        let before = conversion.output.len();
        if !self.markdown.is_absent() {
            conversion.output.block(without_base64(self.markdown.text()?)?.trim())?;
        } else if !self.html.is_absent() {
            let source = without_base64(self.html.text()?)?;
            match html::convert::<()>(
                &source,
                Position::default(),
                &RaisedClasses::default(),
                conversion,
                None,
            ) {
                Err(Problem::Damaged(_)) => conversion.output.block("[damaged HTML]")?,
                outcome => outcome?,
            }
        } else if !self.json.is_absent() {
            let one_line = self.json.as_written()?.lines().map(str::trim).collect();
            conversion.output.code("json", &without_base64(one_line)?)?;
        }
        if conversion.output.len() == before && (self.has_other || !self.html.is_absent()) {
            conversion.output.block("[interactive or embedded output]")?;
        }
        Ok(())
    }
}

fn printed(text: String) -> Outcome<String> {
    let shown = as_displayed(&text);
    drop(text);
    without_base64(shown)
}

fn add_printed(text: &str, output: &mut Markdown) -> Outcome<()> {
    if text.trim().is_empty() { Ok(()) } else { output.code("", text.trim_end()) }
}
