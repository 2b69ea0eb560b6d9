//! Whether there is a history, and its settings.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use rootbound::{History, internal};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::scalars::{AbsolutePath, Flag, Size, Span};
use crate::arguments::GrantFlags;
use crate::values::{TENANT, fill_tenant};

pub const NO_HISTORY_FOLDER: &str = "there is no home folder to keep the history in. Give --history DIR";

/// The value of `history`: true, false, or these keys, which turn it on.
#[derive(Clone, Default)]
pub struct HistoryKey {
    /// It is `None` if the command decides.
    pub is_on: Option<Flag>,
    pub settings: Settings,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Settings {
    dir: Option<AbsolutePath>,
    keep: Option<Span>,
    max_size: Option<Size>,
    required: Option<Flag>,
    /// Roots that are given another folder's history.
    #[serde(skip)]
    pub given: Vec<(PathBuf, PathBuf)>,
}

impl HistoryKey {
    pub fn with_flags(mut self, flags: &GrantFlags) -> Result<Self> {
        if let Some(folder) = &flags.history {
            self.is_on = Some(Flag(true));
            self.settings.dir = Some(AbsolutePath(std::path::absolute(folder)?));
        }
        if flags.no_history {
            ensure!(
                self.settings.required != Some(Flag(true)),
                "--no-history cannot undo `history.required` of the config"
            );
            self.is_on = Some(Flag(false));
        }
        Ok(self)
    }
}

impl Settings {
    /// Returns `None` if none is set and there is no home folder.
    pub fn folder(&self) -> Option<PathBuf> {
        self.dir.clone().map(|folder| folder.0).or_else(History::usual_folder)
    }

    pub fn folder_of(&self, tenant: Option<&str>) -> Option<PathBuf> {
        Some(fill_tenant(&self.folder()?, tenant))
    }

    /// The folder, or each that a tenant has.
    pub fn all_folders(&self) -> Vec<PathBuf> {
        let Some((folder, top)) = self.folder().zip(self.top_folder()).filter(|_| self.is_per_tenant())
        else {
            return self.folder().into_iter().collect();
        };
        let rest: PathBuf = folder.iter().skip(top.iter().count() + 1).collect();
        top.read_dir().into_iter().flatten().flatten().map(|entry| entry.path().join(&rest)).collect()
    }

    pub fn is_required(&self) -> bool {
        self.required != Some(Flag(false))
    }

    /// The folder that holds every tenant's history.
    pub fn top_folder(&self) -> Option<PathBuf> {
        Some(self.folder()?.iter().take_while(|name| !name.to_string_lossy().contains(TENANT)).collect())
    }

    pub fn is_per_tenant(&self) -> bool {
        self.dir.as_ref().is_some_and(|folder| folder.0.to_string_lossy().contains(TENANT))
    }

    pub fn of(&self, tenant: Option<&str>) -> Option<History> {
        let mut history = History::new(self.folder_of(tenant)?).required(self.is_required());
        for (root, folder) in self.given.clone() {
            history = internal::giving_history(history, root, folder);
        }
        if let Some(Span(keep)) = self.keep {
            history = history.keep(keep);
        }
        if let Some(Size(bytes)) = self.max_size {
            history = history.max_size(bytes);
        }
        Some(history)
    }
}

impl<'de> Deserialize<'de> for HistoryKey {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(FlagOrKeys)
    }
}

struct FlagOrKeys;

const EXPECTED: &str = "must be true, false, or keys such as `dir`";

impl<'de> Visitor<'de> for FlagOrKeys {
    type Value = HistoryKey;

    fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("true, false, or keys such as `dir`")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<HistoryKey, E> {
        let is_on = Flag::try_from(text.to_owned()).map_err(|_| E::custom(EXPECTED))?;
        Ok(HistoryKey { is_on: Some(is_on), settings: Settings::default() })
    }

    fn visit_unit<E: de::Error>(self) -> Result<HistoryKey, E> {
        Err(E::custom(EXPECTED))
    }

    fn visit_map<M: MapAccess<'de>>(self, keys: M) -> Result<HistoryKey, M::Error> {
        let settings = Settings::deserialize(MapAccessDeserializer::new(keys))?;
        Ok(HistoryKey { is_on: Some(Flag(true)), settings })
    }
}
