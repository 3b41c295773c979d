mod baselines;
mod class;
mod labs;
mod mark;
mod measure;
mod repeat;
mod runaways;
mod serve;
mod speed;

const PARTS: [(&str, fn()); 8] = [
    ("class", speed::classes),
    ("labs", labs::run),
    ("edit", speed::one_edit),
    ("scale", speed::scale),
    ("runaways", runaways::run),
    ("mark", mark::run),
    ("serve", serve::run),
    ("repeat", repeat::run),
];

pub fn run(wanted: &[String]) {
    let names = PARTS.map(|(name, _)| name);
    if let Some(unknown) = wanted.iter().find(|name| !names.contains(&name.as_str())) {
        eprintln!("error: there is no part `{unknown}`; the parts are {}", names.join(", "));
        std::process::exit(2);
    }
    for (name, part) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("\n## {name}\n");
            part();
        }
    }
}
