//! Lists the scenarios in `web/examples` for the Examples menu, in the order of their file names.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=../examples");
    let mut files =
        fs::read_dir("../examples")?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let examples = files.iter().map(|file| shown(file)).collect::<io::Result<Vec<_>>>()?;
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(out.join("examples.rs"), format!("&{examples:?}"))
}

/// The `expect` lines at the end are for the tests. In the page they would object to every experiment.
fn shown(file: &Path) -> io::Result<String> {
    let text = fs::read_to_string(file)?;
    let lines = text.lines().take_while(|line| !line.starts_with("expect"));
    Ok(lines.collect::<Vec<_>>().join("\n").trim_end().to_owned() + "\n")
}
