//! A submission's source as syntax trees, the facts that they hold, and the `source` check.

pub mod comments;
pub mod functions;
pub mod printed;
mod tree;
pub mod variables;

use anyhow::Result;

pub use self::tree::{Handle, parse};
use super::findings::{Basis, Finding, Findings};
use crate::assignment::Requirement;
use crate::text::clip;

/// Judges a requirement whose check is `source`.
pub fn judge(requirement: &Requirement, roots: &[Handle], findings: &mut Findings) -> Result<()> {
    let mut matches = Vec::new();
    for root in roots {
        let language = root.file.source.language;
        let kin = || requirement.query.iter().find(|(known, _)| known.takes(language));
        let Some((_, query)) = requirement.query.get_key_value(&language).or_else(kin) else {
            let doubt = format!("The assignment does not say how this looks in {language}.");
            findings.add(&requirement.id, Finding::doubt(doubt));
            return Ok(());
        };
        matches.extend(root.query(query)?);
    }
    let least = requirement.at_least.unwrap_or(usize::from(requirement.at_most.is_none()));
    let most = requirement.at_most.unwrap_or(usize::MAX);
    let times = |count| match count {
        1 => "once".to_owned(),
        count => format!("{count} times"),
    };
    let finding = match matches.len() {
        count if (least..=most).contains(&count) => {
            findings.add(&requirement.id, Finding::default());
            return Ok(());
        }
        0 => Finding::doubt("This was not found in the source. Comments and strings do not count."),
        count if count < least => Finding::doubt(format!(
            "This was found {}, and is needed {}.",
            times(count),
            times(least)
        )),
        count => {
            let allowed = match most {
                0 => "is not allowed".to_owned(),
                most => format!("is allowed {}", times(most)),
            };
            let appeared = matches[most].first().map(|(_, node)| {
                let code = clip(node.text().lines().next().unwrap_or_default(), 200);
                format!("{}, line {}: {code}", node.file.source.name, node.line())
            });
            let message = format!("This was found {} in the source, and {allowed}.", times(count));
            Finding { appeared, ..Finding::doubt(message) }
        }
    };
    // Where the parser lost its way, what it did not find may still be there.
    let unsure = matches.len() < least && roots.iter().any(|root| root.file.has_error);
    findings.add(
        &requirement.id,
        if unsure { finding } else { Finding { basis: Basis::Evidence, ..finding } },
    );
    Ok(())
}
