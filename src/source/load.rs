//! Reads the files that references name. It never reaches the network, or leaves the root folder.

use std::path::{Path, PathBuf};

use foldhash::HashSet;
use url::Url;

use super::slot::{FIRST_FILE, FileId};
use super::store::{Store, read_text};
use super::syntax::Syntax;
use super::targets::{Base, Holder, Identifiers, Reference, Resource, Target};
use super::tree::Tree;
use super::uri;
use crate::diagnostic::{Failure, Result};
use crate::text;

/// An address that some reference has, and the files that were read in search of it.
struct Search {
    base: Base,
    address: String,
    /// None if the address makes no URI under its base.
    uri: Option<Url>,
    /// What is at the URI, if it is a file's.
    file: Option<Target>,
    /// A file that might have had the URI as its `$id` or `$self`, and could not be read.
    unreadable: Option<Failure>,
}

struct Loader<'a> {
    tree: &'a mut Tree,
    store: &'a dyn Store,
    root: &'a Path,
}

impl Tree {
    /// Loads every file that references lead to. Call it again after an edit.
    ///
    /// A fault is kept until something follows that reference.
    pub fn load_references(&mut self, store: &dyn Store, root: &Path) {
        if let Ok(real) = store.real_file(&self.file(FIRST_FILE).source.path) {
            self.targets.by_real_path.insert(real, FIRST_FILE);
        }
        self.targets.identifiers = Identifiers::default();
        self.targets.by_address.clear();

        let mut loader = Loader {
            tree: self,
            store,
            root,
        };
        // Any file may have the `$id` that is looked for, so all are read before one is chosen.
        for search in loader.read_all() {
            let target = loader.choose(&search);
            let key = (search.base, search.address);
            loader.tree.targets.by_address.insert(key, target);
        }
    }
}

fn missing(cause: impl Into<String>, help: &str) -> Target {
    Target::Missing(Failure::new(cause, help))
}

impl Loader<'_> {
    /// Goes in rounds: the files of one round bring the references of the next.
    fn read_all(&mut self) -> Vec<Search> {
        let mut searches: Vec<Search> = Vec::new();
        let mut seen: HashSet<(Base, String)> = HashSet::default();
        let mut files_walked = 0;
        let mut references_done = 0;
        loop {
            if self.tree.targets.may_have_identifiers {
                self.tree.find_identifiers(files_walked);
                files_walked = self.tree.files.len();
            }
            let round = self.tree.targets.with_address[references_done..].to_vec();
            if round.is_empty() {
                return searches;
            }
            references_done += round.len();

            for value in round {
                let address = Reference::parse(self.tree.text(value)).address.to_owned();
                for base in self.tree.bases_of(value) {
                    if !address.is_empty() && seen.insert((base, address.clone())) {
                        searches.push(self.search(base, &address));
                    }
                }
            }
        }
    }

    fn search(&mut self, base: Base, address: &str) -> Search {
        let base_uri = self.tree.targets.identifiers.uri_of(base, self.tree);
        let mut search = Search {
            base,
            address: address.to_owned(),
            uri: uri::resolve(base_uri.as_ref(), address),
            file: None,
            unreadable: None,
        };
        let Some(uri) = &search.uri else {
            return search;
        };

        if !uri::is_absolute(address)
            && let Some(path) = uri::to_path(uri)
        {
            search.file = Some(self.load(path));
        }

        let is_found = matches!(search.file, Some(Target::Found(_)))
            || self.tree.targets.identifiers.by_uri.contains_key(uri);
        if !is_found {
            for path in self.likely_files(base, uri) {
                if let Target::Unreadable(failure) = self.load(path) {
                    search.unreadable.get_or_insert(failure);
                }
            }
        }
        search
    }

    /// Files tend to lie as their identifiers do: under the `$id` `https://a.example/pet`, the URI
    /// `https://a.example/tag` is likely to be a file `tag.json` beside this one. That is only a
    /// guess, so such a file is used only if it declares the URI.
    fn likely_files(&self, base: Base, wanted: &Url) -> Vec<PathBuf> {
        let Some(path) = self.likely_path(base, wanted) else {
            return Vec::new();
        };
        let mut paths: Vec<PathBuf> = Vec::new();
        for extension in ["json", "yaml", "yml"] {
            paths.push(path.with_added_extension(extension));
        }
        paths.push(path);
        paths
    }

    fn likely_path(&self, base: Base, wanted: &Url) -> Option<PathBuf> {
        let Base::Declared(index) = base else {
            return None;
        };
        let declared = &self.tree.targets.identifiers.declared[index];
        let way = declared.uri.as_ref()?.make_relative(wanted)?;
        let file = uri::of_file(&self.tree.file(declared.file).source.path);
        uri::to_path(&uri::resolve(file.as_ref(), &way)?)
    }

    fn choose(&self, search: &Search) -> Target {
        let Some(uri) = &search.uri else {
            return missing(
                "it makes no URI from the `$id`, `$self` or file that it is relative to",
                "write the target's whole `$id`, or correct the identifier above this reference",
            );
        };
        let ambiguous = || {
            missing(
                "different schemas or files have that address",
                "give each an `$id` of its own",
            )
        };

        let declared = match self.tree.targets.identifiers.by_uri.get(uri) {
            Some(Holder::Several) => return ambiguous(),
            Some(Holder::One(resource)) => Some(*resource),
            None => None,
        };
        match (&search.file, declared) {
            (Some(Target::Found(file)), Some(declared)) => {
                if self.tree.top(*file).is_like(self.tree.top(declared)) {
                    Target::Found(*file)
                } else {
                    ambiguous()
                }
            }
            (Some(Target::Found(file)), None) => Target::Found(*file),
            (Some(Target::Unreadable(failure)), _) => Target::Unreadable(failure.clone()),
            (Some(Target::Missing(_)) | None, Some(declared)) => Target::Found(declared),
            (Some(Target::Missing(_)) | None, None) => self.not_found(search, uri),
        }
    }

    fn not_found(&self, search: &Search, uri: &Url) -> Target {
        if let Some(failure) = &search.unreadable {
            return Target::Unreadable(failure.clone());
        }

        if let Base::Declared(index) = search.base
            && !uri::is_absolute(&search.address)
        {
            let key = self.tree.targets.identifiers.declared[index].key;
            let key = self.tree.text(key);
            let cause = match &search.file {
                Some(Target::Missing(failure)) => failure.message.clone(),
                _ => format!("nothing declares {}", text::clip(uri.as_str(), 200)),
            };
            return missing(
                format!("it is relative to the `{key}` above it, and {cause}"),
                &format!("give its target a matching `$id` or `$self`, or remove that `{key}`"),
            );
        }

        match &search.file {
            Some(target) => target.clone(),
            None => missing(
                "reach never fetches a URL",
                "copy the file into the repository and refer to it by path",
            ),
        }
    }

    fn load(&mut self, path: PathBuf) -> Target {
        if let Some(known) = self.tree.targets.by_path.get(&path) {
            return known.clone();
        }
        let target = self.load_new(&path);
        self.tree.targets.by_path.insert(path, target.clone());
        target
    }

    fn load_new(&mut self, path: &Path) -> Target {
        let outside = || {
            missing(
                "the file is outside the root folder",
                "move it inside, or name a wider root with `--root`",
            )
        };

        match self.store.real_file(path) {
            Ok(real) if self.is_inside_root(&real) => match self.read(path, real) {
                Ok(file) => Target::Found(Resource::File(file)),
                Err(failure) => Target::Unreadable(failure),
            },
            Ok(_) => outside(),
            // Whether a file exists out there is not for a spec to learn.
            Err(_) if !path.starts_with(self.root) => outside(),
            Err(error) => match self.store.refuse_gap(path) {
                Err(gap) => Target::Unreadable(gap),
                Ok(()) => missing(
                    format!("cannot read {}: {error}", self.store.name(path)),
                    "correct the path; it is relative to this file",
                ),
            },
        }
    }

    /// The root itself may be named through a symbolic link.
    fn is_inside_root(&self, real: &Path) -> bool {
        if real.starts_with(self.root) {
            return true;
        }
        let real_root = self.root.canonicalize();
        real_root.is_ok_and(|root| real.starts_with(root))
    }

    fn read(&mut self, path: &Path, real: PathBuf) -> Result<FileId> {
        if let Some(&file) = self.tree.targets.by_real_path.get(&real) {
            return Ok(file);
        }
        let source = read_text(self.store, path)?;
        let file = self.tree.add(&source, Syntax::of(&source))?;
        self.tree.targets.by_real_path.insert(real, file);
        Ok(file)
    }
}
