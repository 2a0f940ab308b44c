//! Which files a fix may edit, and the code around them.

use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use toolvet_core::{Files, Origin, Project, Reading, SourceFile};

use crate::files::Overlay;
use crate::{Config, Inputs, discover, paths};

pub struct Scope<'c> {
    config: &'c Config,
    overlay: Overlay,
    /// The folders that were asked for.
    folders: Vec<PathBuf>,
    /// Those, and the packages outside them of files that were named alone.
    roots: Vec<PathBuf>,
    listed: OnceLock<FxHashSet<PathBuf>>,
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    files: Vec<Arc<SourceFile>>,
    /// By the hash of an identifier.
    mentions: FxHashMap<u64, Vec<u32>>,
}

impl<'c> Scope<'c> {
    pub fn new(inputs: &Inputs, config: &'c Config, readings: &[Arc<Reading>]) -> Self {
        let folders: Vec<PathBuf> = inputs.folders().map(Path::to_path_buf).collect();
        let packages =
            readings.iter().filter(|it| it.catalog.origin == Origin::Source).filter_map(|it| it.path.clone());
        let outside = packages.filter(|package| !folders.iter().any(|folder| package.starts_with(folder)));
        let roots = outside.chain(folders.clone()).collect();
        Self {
            config,
            overlay: inputs.overlay.clone(),
            folders,
            roots,
            listed: OnceLock::new(),
            index: OnceLock::new(),
        }
    }

    /// Why `file`, which `reading` was read from, is not ours to edit.
    pub fn refusal(&self, file: &SourceFile, reading: &Reading) -> Option<String> {
        let path = Some(file.path()).filter(|_| file.is_on_disk())?;
        let is_list = reading.path.as_deref() == Some(path);
        let home = if is_list { path.parent() } else { reading.path.as_deref() };
        let bases = self.folders.iter().map(PathBuf::as_path).chain([&*self.config.root]).chain(home);
        // The path with its links resolved, but spelt as the folder that holds it is.
        let real = path.canonicalize().ok();
        let resolved = bases.filter(|base| path.starts_with(base)).find_map(|base| match &real {
            Some(real) => Some(base.join(real.strip_prefix(base.canonicalize().ok()?).ok()?)),
            None => Some(path.to_path_buf()),
        });
        let is_passed_over = |path: &Path| {
            self.folders.iter().any(|folder| path.starts_with(folder)) && !self.listed().contains(path)
        };
        let fault = match resolved {
            None => "lies outside the project",
            Some(real) if self.config.excludes(path) || self.config.excludes(&real) => "is under `exclude`",
            Some(real) if (!is_list || real != path) && is_passed_over(&real) => {
                "is not one of the project's own files"
            }
            Some(_) => return None,
        };
        Some(format!("{} {fault}", paths::shown(path)))
    }

    fn listed(&self) -> &FxHashSet<PathBuf> {
        let under = |root: &PathBuf| discover::files_under(root, self.config, &mut Vec::new());
        self.listed.get_or_init(|| self.roots.iter().flat_map(under).collect())
    }

    fn index(&self) -> Index {
        let mut paths: Vec<&PathBuf> =
            self.listed().iter().filter(|it| toolvet_source::is_source(it)).collect();
        paths.sort_unstable();
        let mut index =
            Index { files: paths.into_iter().filter_map(|it| self.read(it)).collect(), ..Index::default() };
        for (file, number) in index.files.iter().zip(0..) {
            let is_apart =
                |byte: &u8| byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"_$".contains(byte);
            for word in file.text().as_bytes().split(is_apart).filter(|word| !word.is_empty()) {
                let files = index.mentions.entry(FxBuildHasher.hash_one(word)).or_default();
                if files.last() != Some(&number) {
                    files.push(number);
                }
            }
        }
        index
    }
}

impl Files for Scope<'_> {
    fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        self.overlay.read(path)
    }
}

impl Project for Scope<'_> {
    fn mentioning(&self, word: &str) -> Vec<Arc<SourceFile>> {
        let index = self.index.get_or_init(|| self.index());
        let numbers = index.mentions.get(&FxBuildHasher.hash_one(word.as_bytes())).into_iter().flatten();
        numbers.map(|&number| Arc::clone(&index.files[number as usize])).collect()
    }
}
