//! Each file's IR, kept for as long as its text stays the same, so that an edit lowers one file.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use toolvet_core::SourceFile;

use crate::ir::Module;
use crate::stack::on_big_stacks;

/// Below this many bytes, starting threads costs more than it saves.
const MIN_PARALLEL_BYTES: usize = 64 << 10;

pub type Lower = fn(Arc<SourceFile>) -> Module;

/// The latest version of each file.
static MODULES: LazyLock<Mutex<FxHashMap<PathBuf, Arc<Module>>>> = LazyLock::new(Mutex::default);

fn modules() -> MutexGuard<'static, FxHashMap<PathBuf, Arc<Module>>> {
    MODULES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kept(file: &Arc<SourceFile>) -> Option<Arc<Module>> {
    let module = modules().get(file.path()).cloned()?;
    (Arc::ptr_eq(&module.file, file) || module.file.text() == file.text()).then_some(module)
}

pub fn lowered(file: Arc<SourceFile>, lower: Lower) -> Arc<Module> {
    kept(&file).unwrap_or_else(|| {
        let module = Arc::new(lower(file));
        // The version that it replaces is dropped outside the lock.
        let _older = modules().insert(module.file.path().into(), Arc::clone(&module));
        module
    })
}

/// Lowers on every core the files that are about to be asked for.
pub fn prepare(files: &[Arc<SourceFile>], lower: Lower) {
    let mut new: Vec<_> = files.iter().filter(|file| kept(file).is_none()).collect();
    if new.len() < 2 || new.iter().map(|file| file.text().len()).sum::<usize>() < MIN_PARALLEL_BYTES {
        return;
    }
    new.sort_by_key(|file| std::cmp::Reverse(file.text().len()));
    let next = AtomicUsize::new(0);
    on_big_stacks(new.len(), &|| {
        while let Some(&file) = new.get(next.fetch_add(1, Ordering::Relaxed)) {
            lowered(Arc::clone(file), lower);
        }
    });
}
