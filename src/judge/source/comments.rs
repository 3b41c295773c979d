//! Comments as a person reads them: those on neighbouring lines are one.

use super::Handle;

pub struct Comment {
    /// Its first part.
    pub node: Handle,
    pub text: String,
    pub last_line: usize,
}

pub fn comments(roots: &[Handle]) -> Vec<Comment> {
    let mut all: Vec<Comment> = Vec::new();
    let mut next_line = None;
    let nodes = roots.iter().flat_map(Handle::descendants);
    for node in nodes.filter(|node| node.kind().ends_with("comment")) {
        let last_line = node.line() + node.text().matches('\n').count();
        let goes_on = next_line == Some((node.file.number, node.line()));
        next_line = Some((node.file.number, node.line() + 1));
        match all.last_mut().filter(|_| goes_on) {
            Some(open) => {
                open.text.push('\n');
                open.text.push_str(node.text());
                open.last_line = last_line;
            }
            None => all.push(Comment { text: node.text().to_owned(), node, last_line }),
        }
    }
    all
}
