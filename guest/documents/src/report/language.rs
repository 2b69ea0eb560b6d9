//! The language of a report.

use rootbound_kit::{Error, Result, excerpt};

const MAX_TAG: usize = 35;
const MAX_SUBTAG: usize = 8;

/// Word keeps a language apart for each of these kinds of script.
const EAST_ASIAN: &str = "ja ko yue zh";
const COMPLEX: &str = "ar bn ckb dv fa gu he hi km kn lo ml mr my ne pa ps sd si ta te th ug ur yi";

/// The heading of the table of contents, after the languages that use it.
const CONTENTS: &str = "af nl=Inhoud;ar=المحتويات;bg=Съдържание;bn=সূচিপত্র;bs hr sr-Latn=Sadržaj;ca=Índex;\
    cs sk=Obsah;cy=Cynnwys;da=Indhold;de=Inhalt;el=Περιεχόμενα;en=Contents;es gl pt=Índice;et=Sisukord;\
    eu=Aurkibidea;fa=فهرست مطالب;fi=Sisällys;fr=Table des matières;he=תוכן העניינים;hi=विषय-सूची;\
    hu=Tartalom;id=Daftar Isi;is=Efnisyfirlit;it=Indice;ja=目次;ko=목차;lt=Turinys;lv=Saturs;ms=Kandungan;\
    nb no=Innhold;nn=Innhald;pl=Spis treści;pt-BR=Sumário;ro=Cuprins;ru=Содержание;sl=Kazalo;sr=Садржај;\
    sv=Innehåll;sw=Yaliyomo;th=สารบัญ;tr=İçindekiler;uk=Зміст;ur=فہرست;vi=Mục lục;zh=目录;\
    zh-Hant zh-HK zh-MO zh-TW=目錄";

/// A BCP 47 tag. It holds only ASCII letters, digits and `-`.
pub struct Language(String);

impl Language {
    pub fn new(tag: &str) -> Result<Self> {
        let subtags: Vec<_> = tag.trim().split(['-', '_']).collect();
        let is_subtag = |subtag: &&str| {
            (1..=MAX_SUBTAG).contains(&subtag.len())
                && subtag.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let is_language =
            |first: &&str| matches!(first.len(), 2 | 3) && first.chars().all(char::is_alphabetic);
        if tag.len() > MAX_TAG || !subtags.iter().all(is_subtag) || !subtags.first().is_some_and(is_language)
        {
            let advice = r#"Give one such as "de" or "pt-BR"."#;
            return Err(Error::invalid(format!(
                "`language` {} is not a language tag. {advice}",
                excerpt(tag)
            )));
        }
        let cased: Vec<_> = subtags.into_iter().enumerate().map(in_usual_case).collect();
        Ok(Self(cased.join("-")))
    }

    pub fn tag(&self) -> &str {
        &self.0
    }

    /// The attributes by which WordprocessingML names it.
    pub fn attributes(&self) -> String {
        let mut attributes = format!(r#"w:val="{}""#, self.0);
        for (name, languages) in [("eastAsia", EAST_ASIAN), ("bidi", COMPLEX)] {
            if self.closest(languages).is_some() {
                attributes += &format!(r#" w:{name}="{}""#, self.0);
            }
        }
        attributes
    }

    /// In a language that is not listed, no heading is better than an English one.
    pub fn contents_heading(&self) -> Option<&'static str> {
        let entries = CONTENTS.split(';').filter_map(|entry| entry.split_once('='));
        let matches = entries.filter_map(|(languages, heading)| Some((self.closest(languages)?, heading)));
        matches.max().map(|(_, heading)| heading)
    }

    /// The length of the longest of `tags` that this one is, or is a variety of.
    fn closest(&self, tags: &str) -> Option<usize> {
        let is_within = |tag: &&str| {
            self.0.strip_prefix(tag).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
        };
        tags.split(' ').filter(is_within).map(str::len).max()
    }
}

/// As in `zh-Hant-TW`.
fn in_usual_case((index, subtag): (usize, &str)) -> String {
    let capitals = match (index, subtag.len()) {
        (1.., 2) => 2,
        (1.., 4) => 1,
        _ => 0,
    };
    let (start, rest) = subtag.split_at(capitals);
    start.to_ascii_uppercase() + &rest.to_ascii_lowercase()
}
