//! How paths are made absolute, and how they are shown.

use std::path::{Path, PathBuf};

use crate::diagnostic::SourceFile;

/// The argument that stands for standard input.
pub const STDIN: &str = "-";
/// A longer chain of symbolic links is taken for a loop.
pub(super) const MAX_LINKS: usize = 40;

/// `path` from the working directory, with `.` and `..` worked out.
pub fn absolute(path: &Path) -> PathBuf {
    if path == Path::new(STDIN) {
        return path.to_owned();
    }
    path_clean::clean(std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub(super) fn working_folder() -> PathBuf {
    absolute(Path::new("."))
}

/// `path` from `base`, with forward slashes on every system.
pub fn relative(path: &Path, base: &Path) -> String {
    let path = pathdiff::diff_paths(path, base).unwrap_or_else(|| path.to_owned());
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// How a path is shown to the user: from the working directory.
pub fn shown(path: &Path) -> String {
    if path == Path::new(STDIN) {
        "<stdin>".to_owned()
    } else {
        relative(path, &working_folder())
    }
}

/// The top of the git work tree that holds `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|folder| folder.is_absolute() && folder.join(".git").exists())
}

/// A file's path from the top of its repository, which is how CI systems name files.
pub fn repository_path(file: &SourceFile) -> String {
    if file.path == Path::new(STDIN) {
        return "stdin".to_owned();
    }
    // A file in a submodule is named from the repository that the command runs in.
    let here = working_folder();
    let around_both = work_tree(&here).filter(|top| file.path.starts_with(top));
    match around_both.or_else(|| work_tree(&file.path)) {
        Some(top) => relative(&file.path, top),
        None => shown(&file.path),
    }
}
