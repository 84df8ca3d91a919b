//! Which tool of one release is which of the other.

use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::moves::Address;
use super::sides::Sides;
use crate::contract::Contract;
use crate::exposure::Offer;

/// The tools that one route sees in either release.
pub(super) struct Pairing<'a> {
    pub kept: Vec<Sides<Offer<'a>>>,
    pub removed: Vec<Offer<'a>>,
    pub added: Vec<Offer<'a>>,
}

/// What two tools may have in common. A tool is its endpoint first, and its name only after that.
#[derive(Clone, Copy)]
enum Likeness {
    /// The next one, for paths that are also written alike. Most tools are, and it is quicker.
    NameAndWrittenPath,
    NameAndEndpoint,
    ServersAndEndpoint,
    Endpoint,
    Name,
}

impl Likeness {
    /// The surest first.
    const ALL: [Likeness; 5] = [
        Likeness::NameAndWrittenPath,
        Likeness::NameAndEndpoint,
        Likeness::ServersAndEndpoint,
        Likeness::Endpoint,
        Likeness::Name,
    ];

    fn of(self, contract: &Contract) -> String {
        let name = &contract.text.name;
        let endpoint = &contract.terms.endpoint;
        match self {
            Likeness::NameAndWrittenPath => {
                [name.as_str(), &endpoint.method, &endpoint.path].join(" ")
            }
            Likeness::NameAndEndpoint => format!("{name} {}", endpoint.shape()),
            Likeness::ServersAndEndpoint => {
                let shape = endpoint.shape();
                format!("{:?} {:?} {shape}", endpoint.upstream, endpoint.servers)
            }
            Likeness::Endpoint => endpoint.shape(),
            Likeness::Name => name.clone(),
        }
    }
}

pub(super) fn pair(offers: Sides<Vec<Offer<'_>>>) -> Pairing<'_> {
    let mut pairing = Pairing {
        kept: Vec::new(),
        removed: offers.base,
        added: offers.head,
    };
    for likeness in Likeness::ALL {
        if !pairing.removed.is_empty() && !pairing.added.is_empty() {
            pairing.pair_by(likeness);
        }
    }
    pairing.pair_moves();
    pairing
}

impl<'a> Pairing<'a> {
    /// Moves the tools that are alike from `removed` and `added` to `kept`.
    fn pair_by(&mut self, likeness: Likeness) {
        let mut waiting: HashMap<String, VecDeque<Offer<'a>>> = HashMap::default();
        for offer in self.removed.drain(..) {
            let alike = waiting.entry(likeness.of(&offer.contract)).or_default();
            alike.push_back(offer);
        }
        for head in std::mem::take(&mut self.added) {
            let alike = waiting.get_mut(&likeness.of(&head.contract));
            match alike.and_then(VecDeque::pop_front) {
                Some(base) => self.kept.push(Sides { base, head }),
                None => self.added.push(head),
            }
        }
        self.removed.extend(waiting.into_values().flatten());
        self.removed.sort_by(|a, b| a.name().cmp(b.name()));
    }

    /// Pairs each tool that went with the one that took its place in another version of the API.
    /// Where several could be meant, none is.
    fn pair_moves(&mut self) {
        if self.removed.is_empty() || self.added.is_empty() {
            return;
        }
        let address = |offer: &Offer<'_>| Address::of(offer.tool.operation);
        let mut alike: BTreeMap<Address, Sides<Vec<Offer<'a>>>> = BTreeMap::new();
        for offer in self.removed.drain(..) {
            alike.entry(address(&offer)).or_default().base.push(offer);
        }
        for offer in self.added.drain(..) {
            alike.entry(address(&offer)).or_default().head.push(offer);
        }

        for offers in alike.into_values() {
            if let ([base], [head]) = (offers.base.as_slice(), offers.head.as_slice()) {
                self.kept.push(Sides::new(base.clone(), head.clone()));
            } else {
                self.removed.extend(offers.base);
                self.added.extend(offers.head);
            }
        }
    }
}
