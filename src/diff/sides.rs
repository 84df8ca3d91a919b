//! What BASE and HEAD name: a spec, a project or a git revision.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Failure, Result, Rule};
use crate::policy::{Policy, SpecEntry};
use crate::project::{self, FILE_NAMES, Project};
use crate::source::{Disk, Repository, STDIN, Store, absolute};

pub struct Releases {
    pub base: Project,
    pub head: Project,
    /// Whether each side has its own project file.
    pub is_policy_compared: bool,
}

enum Content {
    /// A project file.
    Project(PathBuf),
    Spec(PathBuf),
    /// A revision from before the project, or the file, existed.
    Nothing,
}

struct Side {
    store: Box<dyn Store>,
    content: Content,
    /// The path in `REV:path`, which HEAD then defaults to.
    path: Option<PathBuf>,
}

fn classify(store: &dyn Store, path: &Path) -> Result<Option<Content>> {
    /// No project file is this large, so a large spec is not read twice.
    const LARGEST_PROJECT: u64 = 1 << 20;
    if path == Path::new(STDIN)
        || path
            .metadata()
            .is_ok_and(|file| !file.is_dir() && (!file.is_file() || file.len() > LARGEST_PROJECT))
    {
        return Ok(Some(Content::Spec(path.to_owned())));
    }
    if store.real_file(path).is_err() {
        return Ok(project::file_in(store, path)?.map(Content::Project));
    }
    let is_project = path
        .file_name()
        .is_some_and(|name| FILE_NAMES.iter().any(|known| name == *known))
        || project::read_policy(store, Some(path)).is_ok();
    Ok(Some(if is_project {
        Content::Project(path.to_owned())
    } else {
        Content::Spec(path.to_owned())
    }))
}

fn on_disk(path: &Path) -> Result<Side> {
    let missing = || {
        Failure::new(
            format!(
                "{} is no spec, and no folder with a `reach.yaml`",
                Disk.name(path)
            ),
            "check the path",
        )
    };
    Ok(Side {
        store: Box::new(Disk),
        content: classify(&Disk, path)?.ok_or_else(missing)?,
        path: None,
    })
}

/// The project that a command run here would use.
fn whole(store: Box<dyn Store>, config: Option<&Path>) -> Result<Side> {
    let file = match config {
        Some(config) => Some(absolute(config)).filter(|config| store.real_file(config).is_ok()),
        None => project::discover(store.as_ref(), &absolute(Path::new(".")))?,
    };
    Ok(Side {
        store,
        content: file.map_or(Content::Nothing, Content::Project),
        path: None,
    })
}

fn in_revision(repository: &Repository, argument: &str, config: Option<&Path>) -> Result<Side> {
    let Some((revision, path)) = argument.split_once(':') else {
        return whole(Box::new(repository.revision(argument)?), config);
    };
    let store = repository.revision(revision)?;
    // As in git, the path is from the top of the repository unless it starts with a dot.
    let from_top = (!path.starts_with("./") && !path.starts_with("../"))
        .then(|| absolute(&repository.top.join(path)));
    let candidates: Vec<PathBuf> = from_top
        .into_iter()
        .chain([absolute(Path::new(path))])
        .collect();
    for path in &candidates {
        if let Some(content) = classify(&store, path)? {
            return Ok(Side {
                store: Box::new(store),
                content,
                path: Some(path.clone()),
            });
        }
    }
    let path = candidates
        .into_iter()
        .find(|path| path.exists())
        .ok_or_else(|| {
            Failure::new(
                format!("`{path}` is neither in `{revision}` nor in the working tree"),
                "check the path",
            )
        })?;
    Ok(Side {
        store: Box::new(store),
        content: Content::Nothing,
        path: Some(path),
    })
}

fn side(argument: &str, config: Option<&Path>) -> Result<Side> {
    let start = config.map_or_else(|| absolute(Path::new(".")), absolute);
    let repository =
        Repository::around(&start).or_else(|| Repository::around(&absolute(Path::new("."))));
    let path = Path::new(argument);
    let is_marked_path = argument == STDIN
        || path.is_absolute()
        || matches!(argument.split(['/', '\\']).next(), Some("." | ".."));
    match (argument.strip_prefix("git:"), repository) {
        (Some(revision), Some(repository)) => in_revision(&repository, revision, config),
        (Some(_), None) => Err(Failure::new(
            format!("`{argument}` names a revision, but this is no git repository"),
            "run it inside the repository",
        )),
        (None, Some(repository)) if !is_marked_path && path.symlink_metadata().is_err() => {
            in_revision(&repository, argument, config)
        }
        (None, Some(repository))
            if !is_marked_path
                && repository
                    .commit(argument.split(':').next().unwrap_or_default())?
                    .is_some() =>
        {
            Err(Failure::new(
                format!("`{argument}` is both a path and a git revision"),
                format!("write `git:{argument}` or `./{argument}`"),
            ))
        }
        (None, _) => on_disk(&absolute(path)),
    }
}

impl Side {
    fn project_file(&self) -> Option<(&dyn Store, &Path)> {
        if let Content::Project(file) = &self.content {
            Some((self.store.as_ref(), file))
        } else {
            None
        }
    }

    fn spec(&self) -> Option<&Path> {
        if let Content::Spec(path) = &self.content {
            Some(path)
        } else {
            None
        }
    }

    /// Lists a spec that the project does not know as it lists the other side's. With overlays on one side alone,
    /// the other would seem to have lost its tools, and any widening would pass as a narrowing.
    fn stand_in_for(&self, other: &Side, policy: &mut Policy) -> Result<()> {
        let Some(spec) = self
            .spec()
            .filter(|_| !matches!(other.content, Content::Nothing))
        else {
            return Ok(());
        };
        let theirs = project::entries(other.store.as_ref(), policy, other.spec())?;
        if !theirs.iter().any(|(_, entry)| project::has_settings(entry))
            || !project::entries(self.store.as_ref(), policy, Some(spec))?.is_empty()
        {
            return Ok(());
        }
        if theirs.iter().any(|(path, _)| *path != theirs[0].0) {
            return Err(Failure::new(
                format!(
                    "it is unclear which of the project's specs {} replaces",
                    self.store.name(spec)
                ),
                "name that spec as the other side",
            ));
        }
        let path = spec.to_string_lossy();
        policy
            .specs
            .extend(theirs.into_iter().map(|(_, entry)| SpecEntry {
                path: path.to_string(),
                ..entry
            }));
        Ok(())
    }

    /// `shared` is the project file that a bare spec is judged under.
    fn load(
        &self,
        other: &Side,
        shared: Option<(&dyn Store, &Path)>,
        root: Option<&Path>,
    ) -> Result<Project> {
        let specs = match &self.content {
            Content::Nothing => return Ok(Project::default()),
            Content::Project(_) => Vec::new(),
            Content::Spec(path) => vec![path.to_string_lossy().into_owned()],
        };
        let policy = self
            .project_file()
            .or(shared)
            .map(|(store, file)| project::read_policy(store, Some(file)))
            .transpose()?;
        let mut policy = policy.unwrap_or_default();
        self.stand_in_for(other, &mut policy)?;
        Project::load(self.store.as_ref(), policy, &specs, root)?.whole()
    }
}

pub fn load(
    base: &str,
    head: Option<&str>,
    config: Option<&Path>,
    root: Option<&Path>,
) -> Result<Releases> {
    let base = side(base, config)?;
    let head = match (head, &base.path) {
        (Some(head), _) => side(head, config)?,
        (None, Some(path)) => on_disk(path)?,
        (None, None) => whole(Box::new(Disk), config)?,
    };
    if matches!(head.content, Content::Nothing) {
        return Err(Failure::new(
            "HEAD has no project file, so there is nothing to compare with",
            "name a second spec, or a project file with `--config`",
        ));
    }
    let is_spec = |side: &Side| side.spec().is_some();
    let local = if is_spec(&base) || is_spec(&head) {
        project::locate(config)?
    } else {
        None
    };
    let shared = head
        .project_file()
        .or(base.project_file())
        .or(local.as_deref().map(|file| (&Disk as &dyn Store, file)));
    let (before, after) = rayon::join(
        || base.load(&head, shared, root),
        || head.load(&base, shared, root),
    );
    let (before, after) = (before?, after?);
    // A path item that cannot be found may hold any change. In BASE it only makes tools look new.
    if let Some(unread) = after
        .catalog
        .findings
        .iter()
        .find(|finding| finding.rule == Rule::UnresolvedRef)
    {
        return Err(unread.clone().into());
    }
    Ok(Releases {
        base: before,
        head: after,
        is_policy_compared: !is_spec(&base) && !is_spec(&head),
    })
}
