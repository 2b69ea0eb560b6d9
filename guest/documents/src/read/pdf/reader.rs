//! Reads pages by their number, and surveys a file at the first call.

use std::collections::BTreeMap;

use super::content::Interpreter;
use super::file::{File, Pages};
use super::headings::{Headings, Usage};
use super::page::PageText;
use crate::read::conversion::Purpose;
use crate::read::problem::{Outcome, Problem};

/// How many pages tell the size of the body text.
pub const SAMPLE: usize = 20;
/// How many bytes of the sample are kept, so that its pages need not be read twice.
const MAX_KEPT: usize = 8 << 20;

pub struct Reader<'a> {
    file: &'a File,
    pages: Pages<'a>,
    interpreter: Interpreter,
    purpose: Purpose,
    kept: BTreeMap<usize, PageText>,
}

/// What the pages that were surveyed have.
#[derive(Default)]
struct Signs {
    text: bool,
    damage: bool,
    /// Something that only an image of the page can give.
    picture: bool,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a File, purpose: Purpose) -> Self {
        Self { file, pages: file.pages(), interpreter: Interpreter::new(), purpose, kept: BTreeMap::new() }
    }

    pub fn page(&mut self, number: usize) -> Outcome<PageText> {
        match self.kept.remove(&number) {
            Some(page) => Ok(page),
            None => PageText::read(&self.pages.get(number)?, &mut self.interpreter, self.purpose),
        }
    }

    /// Samples pages from all over the file, and refuses it if it has nothing for the reader's purpose. `wanted` is sorted.
    pub fn survey(&mut self, wanted: &[usize]) -> Outcome<Headings> {
        let count = self.file.page_count();
        let sample: Vec<_> = (1..=count).step_by(count.div_ceil(SAMPLE).max(1)).collect();
        let others = (1..=count).filter(|number| !sample.contains(number));
        let (mut usage, mut signs, mut weight) = (Usage::default(), Signs::default(), 0_usize);
        for (index, number) in sample.iter().copied().chain(others).enumerate() {
            if signs.have_content(self.purpose) && index >= sample.len() {
                break;
            }
            let is_wanted = wanted.binary_search(&number).is_ok();
            let page = match self.page(number) {
                Ok(page) => page,
                Err(problem) if is_wanted => return Err(problem),
                // A page that is too large must not keep the others from being read.
                Err(_) => {
                    self.interpreter = Interpreter::new();
                    return Ok(usage.headings());
                }
            };
            usage.add(&page.lines);
            signs.add(&page);
            weight = weight.saturating_add(page.weight() + size_of::<PageText>());
            if is_wanted && weight <= MAX_KEPT {
                self.kept.insert(number, page);
            }
        }
        signs.damage |= self.file.is_cut_short() || count == 0;
        signs.refusal(self.purpose).map_or_else(|| Ok(usage.headings()), Err)
    }
}

impl Signs {
    fn add(&mut self, page: &PageText) {
        self.text |= page.has_text();
        self.damage |= page.is_damaged;
        self.picture |= page.needs_a_look();
    }

    fn have_content(&self, purpose: Purpose) -> bool {
        self.text || (self.picture && purpose == Purpose::Reading)
    }

    fn refusal(&self, purpose: Purpose) -> Option<Problem> {
        match self {
            _ if self.have_content(purpose) => None,
            Self { damage: true, .. } => Some(Problem::Damaged("its pages cannot be read")),
            Self { picture: true, .. } => Some(Problem::Scanned),
            _ => None,
        }
    }
}
