//! Opens a file and finds its pages.
//!
//! The parser loads every page when it opens a file, so each page of a long result would cost all of them. It
//! has no option against that. So the first call checks that pages can be found by the counts in their tree,
//! and later calls append an update to their copy of the file, in which the parser sees no pages.

mod tree;

use hayro_syntax::object::{Array, Dict, FromBytes, MaybeRef, Object, ObjectIdentifier};
use hayro_syntax::{LoadPdfError, Pdf};
use memchr::memmem;

use self::tree::Tree;
use crate::read::limits::Limit;
use crate::read::problem::{Outcome, Problem};

/// One more than the highest number that an object may have.
const SPARE_OBJECT: u32 = 8_388_608;
/// How far from the end the marks that close a file are looked for.
const TAIL: usize = 2048;
const NO_PAGES: Problem = Problem::Damaged("its pages cannot be found");

pub struct File {
    pdf: Pdf,
    catalog: ObjectIdentifier,
    /// The number of pages, if the parser has not loaded them.
    unloaded: Option<usize>,
}

pub struct Page<'a> {
    pub dict: Dict<'a>,
    pub resources: Resources<'a>,
}

/// What a page or form can draw, by name.
#[derive(Clone, Default)]
pub struct Resources<'a> {
    pub fonts: Dict<'a>,
    pub objects: Dict<'a>,
}

pub enum Pages<'a> {
    Loaded(&'a [hayro_syntax::page::Page<'a>]),
    Counted(Tree<'a>),
}

impl File {
    pub fn open(bytes: Vec<u8>) -> Outcome<Self> {
        let pdf = Pdf::new(bytes).map_err(|error| match error {
            LoadPdfError::Decryption(_) => Problem::Encrypted,
            LoadPdfError::Invalid => NO_PAGES,
        })?;
        Ok(Self { catalog: pdf.xref().root_id(), pdf, unloaded: None })
    }

    /// Opens a file of `count` pages for which [`Self::can_open_lazily`] has held.
    pub fn open_lazily(mut bytes: Vec<u8>, count: usize) -> Outcome<Self> {
        let trailer = Trailer::of(&bytes).filter(|_| count <= bytes.len()).ok_or(Problem::BadCursor)?;
        let update = trailer.update_without_pages(bytes.len()).ok_or(Problem::BadCursor)?;
        let catalog = trailer.catalog;
        bytes.reserve_exact(update.len());
        bytes.extend(update);
        Ok(Self { catalog, unloaded: Some(count), ..Self::open(bytes)? })
    }

    pub fn can_open_lazily(&self) -> bool {
        let (bytes, loaded) = (self.pdf.data().as_ref(), self.pdf.pages());
        let Some(trailer) = Trailer::of(bytes) else { return false };
        let mut tree = Tree::new(self.pdf.xref(), &self.catalog(), loaded.len());
        let is_found = |(index, page): (usize, &hayro_syntax::page::Page<'_>)| {
            tree.page(index).is_some_and(|found| found.dict.obj_id() == page.raw().obj_id())
        };
        trailer.catalog == self.catalog
            && loaded.len() <= bytes.len()
            && trailer.update_without_pages(bytes.len()).is_some()
            && loaded.iter().enumerate().all(is_found)
    }

    pub fn is_cut_short(&self) -> bool {
        memmem::rfind(tail(self.pdf.data().as_ref()), b"%%EOF").is_none()
    }

    pub fn catalog(&self) -> Dict<'_> {
        self.pdf.xref().get(self.catalog).unwrap_or_default()
    }

    pub fn page_count(&self) -> usize {
        self.unloaded.unwrap_or(self.pdf.pages().len())
    }

    pub fn pages(&self) -> Pages<'_> {
        match self.unloaded {
            Some(count) => Pages::Counted(Tree::new(self.pdf.xref(), &self.catalog(), count)),
            None => Pages::Loaded(self.pdf.pages()),
        }
    }

    /// The object of each page that the parser has loaded.
    pub fn page_objects(&self) -> impl Iterator<Item = Option<ObjectIdentifier>> {
        self.pdf.pages().iter().map(|page| page.raw().obj_id())
    }
}

impl<'a> Resources<'a> {
    /// Those that `owner` has of its own.
    pub fn of(owner: &Dict<'a>, work: &mut Limit) -> Outcome<Option<Self>> {
        let Some(dict) = owner.get::<Dict<'a>>("Resources") else { return Ok(None) };
        let [fonts, objects] = ["Font", "XObject"].map(|key| dict.get::<Dict<'a>>(key).unwrap_or_default());
        work.spend((dict.data().len() + fonts.data().len() + objects.data().len()) / 8)?;
        Ok(Some(Self { fonts, objects }))
    }
}

impl<'a> Pages<'a> {
    /// `number` counts from 1.
    pub fn get(&mut self, number: usize) -> Outcome<Page<'a>> {
        let index = number.checked_sub(1).ok_or(NO_PAGES)?;
        let page = match self {
            Self::Loaded(pages) => pages.get(index).map(|page| Page {
                dict: page.raw().clone(),
                resources: Resources {
                    fonts: page.resources().fonts.clone(),
                    objects: page.resources().x_objects.clone(),
                },
            }),
            Self::Counted(tree) => tree.page(index),
        };
        page.ok_or(NO_PAGES)
    }
}

/// The dictionary that ends a file.
struct Trailer<'a> {
    dict: Dict<'a>,
    catalog: ObjectIdentifier,
    /// Where the index of objects starts.
    index: usize,
}

impl<'a> Trailer<'a> {
    fn of(file: &'a [u8]) -> Option<Self> {
        let after_keyword = &tail(file)[memmem::rfind(tail(file), b"startxref")? + "startxref".len()..];
        let digits = after_keyword.trim_ascii_start().split(|byte| !byte.is_ascii_digit()).next()?;
        let index = str::from_utf8(digits).ok()?.parse().ok()?;
        let rest = file.get(index..)?;
        let dict = Dict::from_bytes(&rest[memmem::find(rest, b"<<")?..])?;
        Some(Self { catalog: dict.get_ref("Root")?.into(), dict, index })
    }

    /// What to append to a file of `length` bytes: a catalog that is its own, empty, tree of pages.
    fn update_without_pages(&self, length: usize) -> Option<Vec<u8>> {
        let object = format!("\n{SPARE_OBJECT} 0 obj\n<< /Pages {SPARE_OBJECT} 0 R /Kids [] >>\nendobj\n");
        let index = format!("xref\n{SPARE_OBJECT} 1\n{:010} 00000 n \n", length + 1);
        let trailer = format!("trailer\n<< /Root {SPARE_OBJECT} 0 R /Prev {} ", self.index);
        let mut update = [&*object, &index, &trailer].concat().into_bytes();
        if let Some(encryption) = self.dict.get_raw::<Object<'_>>("Encrypt") {
            update.extend(b"/Encrypt ");
            match encryption {
                MaybeRef::Ref(reference) => update.extend(reference.to_string().bytes()),
                MaybeRef::NotRef(object) => update.extend(object.into_dict()?.data()),
            }
            update.extend([b" /ID [", self.dict.get::<Array<'_>>("ID")?.data(), b"]"].concat());
        }
        update.extend(format!(" >>\nstartxref\n{}\n%%EOF\n", length + object.len()).bytes());
        Some(update)
    }
}

fn tail(file: &[u8]) -> &[u8] {
    &file[file.len().saturating_sub(TAIL)..]
}
