//! What BASE or HEAD names: a spec, a project or a git revision.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Failure, Result};
use crate::policy::{Policy, SpecEntry};
use crate::project::{self, FILE_NAMES, Project, SpecFile};
use crate::source::{Disk, Readable, Repository, Revision, STDIN, Store, absolute};

/// A larger file is taken for a spec without a look inside, so that it is not parsed twice.
const LARGEST_PROJECT_FILE: u64 = 1 << 20;

/// BASE or HEAD, found but not yet loaded.
pub(super) struct Origin {
    pub store: Box<dyn Store>,
    pub content: Content,
    /// The path in `REV:path`, which HEAD then defaults to.
    pub named_path: Option<PathBuf>,
    pub is_revision: bool,
}

pub(super) enum Content {
    ProjectFile(PathBuf),
    Spec(PathBuf),
    /// A revision from before the project, or the file, existed.
    Nothing,
}

/// A project file, and the store that holds it.
#[derive(Clone, Copy)]
pub(super) struct ProjectFile<'a> {
    pub store: &'a dyn Store,
    pub path: &'a Path,
}

/// What `store` has at `path`, if that is a file or a folder with a project file.
fn classify(store: &dyn Store, path: &Path) -> Result<Option<Content>> {
    let Some(readable) = store.readable(path)? else {
        return Ok(project::file_in(store, path)?.map(Content::ProjectFile));
    };

    let is_project_file = match readable {
        Readable::Stream => false,
        Readable::File { .. } if FILE_NAMES.iter().any(|name| path.ends_with(name)) => true,
        Readable::File { bytes } if bytes > LARGEST_PROJECT_FILE => false,
        Readable::File { .. } => project::read_policy(store, Some(path)).is_ok(),
    };
    if is_project_file {
        Ok(Some(Content::ProjectFile(path.to_owned())))
    } else {
        Ok(Some(Content::Spec(path.to_owned())))
    }
}

/// The project file that a command run here would use.
pub(super) fn project_file_in(store: &dyn Store, config: Option<&Path>) -> Result<Option<PathBuf>> {
    match config.map(absolute) {
        Some(config) if store.real_file(&config).is_ok() => Ok(Some(config)),
        Some(config) => {
            store.refuse_gap(&config)?;
            Ok(None)
        }
        None => project::discover(store, &absolute(Path::new("."))),
    }
}

/// The repository whose revisions are meant: the project file's, or else the working directory's.
pub(super) fn repository(config: Option<&Path>) -> Result<Option<Repository>> {
    let here = Repository::around(&absolute(Path::new(".")));
    let Some(of_config) = config.and_then(|config| Repository::around(&absolute(config))) else {
        return Ok(here);
    };

    // `main` is the user's own branch, which pins the submodule, and not the submodule's `main`.
    if let Some(here) = here
        && here.has_submodule(&of_config)?
    {
        return Ok(Some(here));
    }
    Ok(Some(of_config))
}

/// Whether the argument cannot be a revision: `-`, `/a`, `./a` or `../a`.
pub(super) fn is_written_as_path(argument: &str) -> bool {
    let first_step = argument.split(['/', '\\']).next();
    argument == STDIN || Path::new(argument).is_absolute() || matches!(first_step, Some("." | ".."))
}

/// What the path in `REV:path` may mean, best first. As in git, it is from the top of the
/// repository unless it starts with a dot.
fn meanings(repository: &Repository, path: &str) -> Vec<PathBuf> {
    let from_here = absolute(&Path::new(".").join(path));
    if path.starts_with("./") || path.starts_with("../") {
        vec![from_here]
    } else {
        vec![absolute(&repository.top.join(path)), from_here]
    }
}

impl ProjectFile<'_> {
    fn read(self) -> Result<Policy> {
        let policy = project::read_policy(self.store, Some(self.path))?;

        // A key that neither side can read would look unchanged, even if it was replaced.
        for approver in policy.gateway.approvers.values() {
            let key = absolute(&policy.folder().join(&approver.key_file));
            self.store.refuse_gap(&key)?;
        }
        Ok(policy)
    }
}

impl Origin {
    pub fn named(argument: &str, config: Option<&Path>) -> Result<Origin> {
        let path = Path::new(argument);
        if is_written_as_path(argument) {
            return Origin::on_disk(&absolute(path));
        }

        let repository = repository(config)?;
        if let Some(revision) = argument.strip_prefix("git:") {
            let Some(repository) = repository else {
                return Err(Failure::new(
                    format!(
                        "`{argument}` names a revision, but this folder is not in a git repository"
                    ),
                    "run it inside the repository",
                ));
            };
            return Origin::in_revision(&repository, revision, config);
        }

        if let Some(repository) = repository {
            if path.symlink_metadata().is_err() {
                return Origin::in_revision(&repository, argument, config);
            }
            // A pull request could otherwise add a folder `main`, and so supply its own BASE.
            let revision = argument.split(':').next().unwrap_or_default();
            if repository.commit(revision)?.is_some() {
                return Err(Failure::new(
                    format!("`{argument}` is both a path and a git revision"),
                    format!("write `git:{argument}` or `./{argument}`"),
                ));
            }
        }
        Origin::on_disk(&absolute(path))
    }

    pub fn on_disk(path: &Path) -> Result<Origin> {
        let Some(content) = classify(&Disk, path)? else {
            let name = Disk.name(path);
            return Err(Failure::new(
                format!("{name} is neither a spec nor a folder with a `reach.yaml`"),
                "check the path; to name a git revision, run reach inside the repository",
            ));
        };
        Ok(Origin {
            store: Box::new(Disk),
            content,
            named_path: None,
            is_revision: false,
        })
    }

    pub fn working_tree(config: Option<&Path>) -> Result<Origin> {
        let file = project_file_in(&Disk, config)?;
        Ok(Origin {
            store: Box::new(Disk),
            content: file.map_or(Content::Nothing, Content::ProjectFile),
            named_path: None,
            is_revision: false,
        })
    }

    /// `argument` is `REV` or `REV:path`.
    fn in_revision(
        repository: &Repository,
        argument: &str,
        config: Option<&Path>,
    ) -> Result<Origin> {
        let Some((revision, path)) = argument.split_once(':') else {
            let store = Revision::open(repository, argument)?;
            let file = project_file_in(&store, config)?;
            return Ok(Origin {
                store: Box::new(store),
                content: file.map_or(Content::Nothing, Content::ProjectFile),
                named_path: None,
                is_revision: true,
            });
        };
        let store = Box::new(Revision::open(repository, revision)?);
        let meanings = meanings(repository, path);

        for meaning in &meanings {
            if let Some(content) = classify(store.as_ref(), meaning)? {
                return Ok(Origin {
                    store,
                    content,
                    named_path: Some(meaning.clone()),
                    is_revision: true,
                });
            }
        }

        // A file that only the working tree has is new. One that neither has is a slip.
        let Some(new) = meanings.into_iter().find(|meaning| meaning.exists()) else {
            return Err(Failure::new(
                format!("`{path}` is neither in `{revision}` nor in the working tree"),
                "check the path",
            ));
        };
        Ok(Origin {
            store,
            content: Content::Nothing,
            named_path: Some(new),
            is_revision: true,
        })
    }

    pub fn project_file(&self) -> Option<ProjectFile<'_>> {
        let Content::ProjectFile(path) = &self.content else {
            return None;
        };
        let store = self.store.as_ref();
        Some(ProjectFile { store, path })
    }

    pub fn spec(&self) -> Option<&Path> {
        let Content::Spec(path) = &self.content else {
            return None;
        };
        Some(path)
    }

    pub fn lacks_settings(&self, policy: &Policy) -> bool {
        let entries = |spec| project::entries(self.store.as_ref(), policy, spec);
        self.spec().is_some()
            && entries(self.spec()).is_empty()
            && entries(None).iter().any(SpecFile::has_settings)
    }

    /// `borrowed` is the project file that a bare spec is judged under.
    pub fn load(
        &self,
        other: &Origin,
        borrowed: Option<ProjectFile<'_>>,
        root: Option<&Path>,
    ) -> Result<Project> {
        let store = self.store.as_ref();
        match &self.content {
            Content::Nothing => Ok(Project::default()),
            Content::ProjectFile(path) => {
                let policy = ProjectFile { store, path }.read()?;
                Project::load(store, policy, &[], root)
            }
            Content::Spec(spec) => {
                let mut policy = match borrowed {
                    Some(file) => project::read_policy(file.store, Some(file.path))?,
                    None => Policy::default(),
                };
                let entries = self.borrowed_entries(spec, other, &policy)?;
                policy.specs.extend(entries);

                let specs = [spec.to_string_lossy().into_owned()];
                Project::load(store, policy, &specs, root)
            }
        }
    }

    /// Entries that give a spec which the project does not list the overlays, prefix and scopes of
    /// the spec on the other side. Without them this side would seem to have lost its tools, and
    /// any widening would pass as a narrowing.
    fn borrowed_entries(
        &self,
        spec: &Path,
        other: &Origin,
        policy: &Policy,
    ) -> Result<Vec<SpecEntry>> {
        if matches!(other.content, Content::Nothing) {
            return Ok(Vec::new());
        }
        let theirs = project::entries(other.store.as_ref(), policy, other.spec());
        if !theirs.iter().any(SpecFile::has_settings) {
            return Ok(Vec::new());
        }
        let own = project::entries(self.store.as_ref(), policy, Some(spec));
        if !own.is_empty() {
            return Ok(Vec::new());
        }

        if theirs.iter().any(|file| file.path != theirs[0].path) {
            let name = self.store.name(spec);
            return Err(Failure::new(
                format!("it is unclear which of the project's specs {name} replaces"),
                "name that spec as the other side",
            ));
        }
        let mut entries: Vec<SpecEntry> = Vec::new();
        for SpecFile { mut entry, .. } in theirs {
            entry.path = spec.to_string_lossy().into_owned();
            entries.push(entry);
        }
        Ok(entries)
    }
}
