//! The file system inside: the machine's own, each part under a layer that takes its writes.
//!
//! A read-only bind mount would still let the server connect to a Unix socket or write to a FIFO; an
//! overlay does not. But an overlay cannot cover a folder with a mount below it. So such folders are
//! rebuilt as a skeleton, and each folder in them gets an overlay of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CString, OsString};
use std::fs::{self, File};
use std::io;
use std::ops::Bound;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, StatVfsMountFlags, open, statvfs};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind, mount_change, mount_remount, unmount,
};

use super::STAND_IN;
use super::channel::doing;
use super::setup::{AUTHORITY_FILE, Setup};

/// Where the parts are put together. Any folder would do that is not itself to be covered.
const STAGE: &str = "/sys";
const SKELETON: &str = "/sys/skeleton";
const ROOT: &str = "/sys/root";
const LAYERS: &str = "/sys/layers";
const RESOLVER_FILE: &str = "/dev/toolvet/resolv.conf";
/// They show the machine's processes, devices and settings, and are left empty or made afresh.
const KERNEL_VIEWS: [&str; 6] = ["proc", "sysfs", "devtmpfs", "devpts", "cgroup", "cgroup2"];
const CONFINED: MountFlags = MountFlags::NOSUID.union(MountFlags::NODEV);

struct Tree<'a> {
    setup: &'a Setup,
    /// The type of each mount.
    mounts: BTreeMap<PathBuf, String>,
    folders: Vec<PathBuf>,
    /// Those that lie in the skeleton. They are read-only.
    files: Vec<PathBuf>,
}

/// From here on, no mount is seen outside.
pub fn detach_from_the_machine() -> io::Result<()> {
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC).map_err(doing("mounting"))
}

/// Makes it the root. Gives the folder of the layers, and what each of them covers.
pub fn build(setup: &Setup) -> io::Result<(OwnedFd, Vec<PathBuf>)> {
    let mut tree = Tree { setup, mounts: mounts()?, folders: Vec::new(), files: Vec::new() };
    mount("tmpfs", STAGE, "tmpfs", CONFINED, c"size=25%").map_err(doing("mounting the layers"))?;
    [SKELETON, ROOT, LAYERS].into_iter().try_for_each(fs::create_dir)?;
    tree.rebuild(Path::new("/"))?;
    let mut roots = Vec::new();
    tree.cover(Path::new(SKELETON), Path::new("/"), &mut roots).map_err(doing("mounting an overlay"))?;
    make_devices().map_err(doing("making /dev"))?;
    for folder in tree.folders.iter().map(PathBuf::as_path).chain([Path::new("/dev/shm")]) {
        // A folder that cannot be covered stays empty.
        if let Err(error) = tree.cover(folder, folder, &mut roots)
            && setup.cwd.starts_with(folder)
        {
            return Err(doing(format!("mounting an overlay on {}", folder.display()))(error));
        }
    }
    for file in &tree.files {
        bind_read_only(file, &under(ROOT, file))?;
    }
    let sealed = CONFINED | MountFlags::NOEXEC | MountFlags::RDONLY;
    mount("proc", under(ROOT, "/proc"), "proc", sealed, None).map_err(doing("mounting /proc"))?;
    // Containers often forbid it, and few programs need it.
    let _ = mount("sysfs", under(ROOT, "/sys"), "sysfs", sealed, None);
    let layers = File::open(LAYERS)?.into();
    std::env::set_current_dir(ROOT)?;
    rustix::process::pivot_root(".", ".").map_err(doing("changing the root"))?;
    unmount(".", UnmountFlags::DETACH)?;
    point_at_the_stand_in(setup).map_err(doing("replacing resolv.conf and the certificates"))?;
    Ok((layers, roots))
}

fn under(base: impl AsRef<Path>, path: impl AsRef<Path>) -> PathBuf {
    base.as_ref().join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

fn mounts() -> io::Result<BTreeMap<PathBuf, String>> {
    let table = fs::read("/proc/self/mounts")?;
    let escapes = [("\\040", " "), ("\\011", "\t"), ("\\012", "\n"), ("\\134", "\\")];
    let read = |line: &str| {
        let mut fields = line.split(' ').skip(1);
        let place =
            escapes.iter().fold(fields.next()?.to_owned(), |place, (code, real)| place.replace(code, real));
        Some((place.into(), fields.next()?.into()))
    };
    Ok(String::from_utf8_lossy(&table).lines().filter_map(read).collect())
}

impl Tree<'_> {
    fn rebuild(&mut self, folder: &Path) -> io::Result<()> {
        let listed = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        // A folder may let us through without letting us list it.
        let on_the_way = (self.setup.own_folders.iter())
            .filter_map(|own| Some(own.strip_prefix(folder).ok()?.iter().next()?.to_owned()));
        for name in listed.chain(on_the_way).collect::<BTreeSet<OsString>>() {
            let path = folder.join(name);
            let copy = under(SKELETON, &path);
            let Ok(kind) = path.symlink_metadata().map(|metadata| metadata.file_type()) else { continue };
            if kind.is_dir() {
                fs::create_dir(copy)?;
                self.take_folder(path)?;
            } else if kind.is_file() {
                File::create(copy)?;
                self.files.push(path);
            } else if let Ok(target) = fs::read_link(&path) {
                symlink(target, copy)?;
            }
        }
        Ok(())
    }

    fn take_folder(&mut self, path: PathBuf) -> io::Result<()> {
        let kind = self.mounts.get(&path).map_or("", String::as_str);
        if KERNEL_VIEWS.contains(&kind) || ["/proc", "/sys", "/dev"].map(Path::new).contains(&path.as_path())
        {
            return Ok(());
        }
        let next = self.mounts.range::<Path, _>((Bound::Excluded(path.as_path()), Bound::Unbounded)).next();
        if next.is_some_and(|(mount, _)| mount.starts_with(&path)) {
            return self.rebuild(&path);
        }
        // To open an automounter's folder is to mount it.
        self.folders.extend((kind != "autofs").then_some(path));
        Ok(())
    }

    /// Shows `source` at `place`, under the next layer.
    fn cover(&self, source: &Path, place: &Path, roots: &mut Vec<PathBuf>) -> io::Result<()> {
        let (layer, work) = (format!("{LAYERS}/{}", roots.len()), format!("{STAGE}/work-{}", roots.len()));
        roots.push(place.into());
        [&layer, &work].into_iter().try_for_each(fs::create_dir)?;
        // The kernel cannot copy up a folder whose owner has no id inside, such as root's `/var/tmp`.
        for own in self.setup.own_folders.iter().filter_map(|own| own.strip_prefix(source).ok()) {
            fs::create_dir_all(Path::new(&layer).join(own))?;
        }
        // By descriptor, since the options have no way to quote every name.
        let lower = open(source, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let options =
            format!("lowerdir=/proc/self/fd/{},upperdir={layer},workdir={work},userxattr", lower.as_raw_fd());
        Ok(mount("overlay", under(ROOT, place), "overlay", CONFINED, CString::new(options)?.as_c_str())?)
    }
}

/// A file that has gone meanwhile, or that we may not use, stays as it was.
fn bind_read_only(file: &Path, place: &Path) -> io::Result<()> {
    if mount_bind(file, place).is_err() {
        return Ok(());
    }
    // The kernel refuses to lift a restriction that the original mount has.
    let restrictions = StatVfsMountFlags::NODEV | StatVfsMountFlags::NOEXEC;
    let kept = MountFlags::from_bits_retain((statvfs(place)?.f_flag & restrictions).bits() as u32);
    mount_remount(place, MountFlags::BIND | MountFlags::RDONLY | MountFlags::NOSUID | kept, "")
        .map_err(doing(format!("making {} read-only", file.display())))
}

fn make_devices() -> io::Result<()> {
    let dev = under(ROOT, "/dev");
    mount("tmpfs", &dev, "tmpfs", CONFINED, c"mode=755,size=1m")?;
    for name in ["null", "zero", "full", "random", "urandom"] {
        File::create(dev.join(name))?;
        bind_read_only(&Path::new("/dev").join(name), &dev.join(name))?;
    }
    ["pts", "shm", "toolvet"].into_iter().try_for_each(|name| fs::create_dir(dev.join(name)))?;
    mount("devpts", dev.join("pts"), "devpts", MountFlags::NOSUID, c"newinstance,ptmxmode=666")?;
    let links = [
        ("fd", "/proc/self/fd"),
        ("stdin", "fd/0"),
        ("stdout", "fd/1"),
        ("stderr", "fd/2"),
        ("ptmx", "pts/ptmx"),
    ];
    links.into_iter().try_for_each(|(name, target)| symlink(target, dev.join(name)))
}

fn point_at_the_stand_in(setup: &Setup) -> io::Result<()> {
    fs::write(RESOLVER_FILE, format!("nameserver {STAND_IN}\n"))?;
    fs::write(AUTHORITY_FILE, &setup.authority)?;
    setup.bundles.iter().try_for_each(|bundle| bind_read_only(Path::new(AUTHORITY_FILE), bundle))?;
    // Without the file, resolvers ask the loopback address, where toolvet answers too.
    bind_read_only(Path::new(RESOLVER_FILE), Path::new("/etc/resolv.conf"))
}
