//! Which tool of one release is which of the other. A tool is its endpoint first, and its name only after that.

use foldhash::HashMap;

use crate::catalog::Operation;
use crate::exposure::Offer;

pub(super) struct Pairing<'a> {
    pub kept: Vec<(Offer<'a>, Offer<'a>)>,
    pub removed: Vec<Offer<'a>>,
    pub added: Vec<Offer<'a>>,
}

pub(super) fn pair<'a>(base: Vec<Offer<'a>>, head: Vec<Offer<'a>>) -> Pairing<'a> {
    let identities: [fn(&Operation) -> String; 4] = [
        |operation| format!("{} {}", operation.name, operation.endpoint()),
        |operation| {
            format!(
                "{:?} {:?} {}",
                operation.spec.upstream,
                operation.servers,
                operation.endpoint()
            )
        },
        Operation::endpoint,
        |operation| operation.name.clone(),
    ];
    let mut pairing = Pairing {
        kept: Vec::new(),
        removed: base,
        added: head,
    };
    for identity in identities {
        if pairing.removed.is_empty() || pairing.added.is_empty() {
            break;
        }
        let mut waiting: HashMap<String, Vec<usize>> = HashMap::default();
        pairing
            .removed
            .iter()
            .enumerate()
            .rev()
            .for_each(|(index, offer)| {
                waiting
                    .entry(identity(offer.tool.operation))
                    .or_default()
                    .push(index)
            });
        let mut base: Vec<Option<Offer<'a>>> = std::mem::take(&mut pairing.removed)
            .into_iter()
            .map(Some)
            .collect();
        for offer in std::mem::take(&mut pairing.added) {
            match waiting
                .get_mut(&identity(offer.tool.operation))
                .and_then(Vec::pop)
                .and_then(|index| base[index].take())
            {
                Some(before) => pairing.kept.push((before, offer)),
                None => pairing.added.push(offer),
            }
        }
        pairing.removed = base.into_iter().flatten().collect();
    }
    pairing
}
