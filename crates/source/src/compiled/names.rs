//! Finding the file that declares a name, with only the files that spell it parsed.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use toolvet_core::{Files, SourceFile};

use crate::cache::{self, Lower};
use crate::eval::{ClassId, Machine, Value};
use crate::ir::{self, Name};
use crate::package::Package;

/// The files of a package, in groups that share their names.
pub struct Sources {
    pub files: Vec<Arc<SourceFile>>,
    groups: FxHashMap<PathBuf, Group>,
    lower: Lower,
    declarers: RefCell<FxHashMap<(PathBuf, Name), Vec<PathBuf>>>,
}

#[derive(Default)]
struct Group {
    files: Vec<Arc<SourceFile>>,
    /// For each word that follows a declaring keyword or starts a line, the files that have it so.
    words: std::cell::OnceCell<FxHashMap<Name, Vec<usize>>>,
}

impl Sources {
    /// `group` gives the folder whose names a file shares.
    pub fn new(package: &Package, files: &dyn Files, group: &dyn Fn(&Path) -> PathBuf, lower: Lower) -> Self {
        let files: Vec<_> = package.paths.iter().filter_map(|path| files.read(path)).collect();
        let mut groups = FxHashMap::<_, Group>::default();
        files
            .iter()
            .for_each(|file| groups.entry(group(file.path())).or_default().files.push(Arc::clone(file)));
        Self { files, groups, lower, declarers: RefCell::default() }
    }

    pub fn load(&self, path: &Path) -> Option<Arc<ir::Module>> {
        let index = self.files.binary_search_by(|file| file.path().cmp(path)).ok()?;
        Some(cache::lowered(Arc::clone(&self.files[index]), self.lower))
    }

    /// The files of which `may_declare` holds, lowered on every core.
    pub fn roots(&self, may_declare: impl Fn(&str) -> bool) -> Vec<Arc<SourceFile>> {
        let roots: Vec<_> = self.files.iter().filter(|file| may_declare(file.text())).cloned().collect();
        cache::prepare(&roots, self.lower);
        roots
    }

    pub fn has_group(&self, group: &Path) -> bool {
        self.groups.contains_key(group)
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.files.iter().any(|file| memchr::memmem::find(file.text().as_bytes(), text.as_bytes()).is_some())
    }

    /// The files of a group that declare a name. A method's is `%Type.name`.
    pub fn declarers(&self, group: &Path, name: &str) -> Vec<PathBuf> {
        let Some(own) = self.groups.get(group) else { return Vec::new() };
        let mut known = self.declarers.borrow_mut();
        let found = known.entry((group.into(), name.into())).or_insert_with(|| {
            let spellers = own.words().get(name.rsplit('.').next().unwrap_or(name)).into_iter().flatten();
            let declares = |file: &&Arc<SourceFile>| {
                let module = cache::lowered(Arc::clone(file), self.lower);
                module.extra.downcast_ref::<FxHashSet<Name>>().is_some_and(|names| names.contains(name))
            };
            spellers.map(|&index| &own.files[index]).filter(declares).map(|file| file.path().into()).collect()
        });
        found.clone()
    }

    pub fn value_in(machine: &mut Machine<'_>, file: &Path, name: &str) -> Option<Value> {
        let module = machine.load(file)?;
        machine.module_name(module, name)
    }

    /// A method or an associated item of one of the project's types, which any file of the group may declare.
    pub fn method(
        &self,
        machine: &mut Machine<'_>,
        group: &Path,
        class: ClassId,
        name: &str,
    ) -> Option<Value> {
        let name = format!("%{}.{name}", machine[class].syntax.name.as_ref()?.name);
        let (files, home) =
            (self.declarers(group, &name), machine.syntax(machine[class].env.module)?.file.path());
        let file = files.iter().find(|file| *file == home).or(files.first())?;
        Self::value_in(machine, file, &name)
    }
}

impl Group {
    fn words(&self) -> &FxHashMap<Name, Vec<usize>> {
        self.words.get_or_init(|| {
            let mut index = FxHashMap::<Name, Vec<usize>>::default();
            for (number, file) in self.files.iter().enumerate() {
                for word in file.text().lines().flat_map(declarable) {
                    let files = index.entry(word.into()).or_default();
                    files.extend((files.last() != Some(&number)).then_some(number));
                }
            }
            index
        })
    }
}

/// The words of a line that it may declare: any before the `=` of one that opens with a keyword, and
/// the first of one in a group of declarations.
fn declarable(line: &str) -> impl Iterator<Item = &str> {
    const KEYWORDS: &[&str] =
        &["func", "type", "var", "const", "pub", "fn", "async", "unsafe", "struct", "enum", "static"];
    let words = line.split('=').next().unwrap_or(line).split(|it: char| !it.is_alphanumeric() && it != '_');
    let mut words = words.filter(|word| !word.is_empty()).peekable();
    let count = match words.peek() {
        Some(first) if KEYWORDS.contains(first) => 7,
        _ => usize::from(
            line.starts_with('\t') && !line.starts_with("\t\t")
                || line.starts_with("    ") && !line.starts_with("     "),
        ),
    };
    words.take(count)
}
