//! Cuts a Wasm module into a main piece and parts that load on first use, and leaves out what only a panic needs.
//! `docs/download.md` describes the scheme, and `web/bundle.mjs` runs this.

mod manifest;
mod module;
mod order;
mod plan;
mod pointers;
mod renumber;
mod write;

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::manifest::Manifest;
use crate::module::Module;
use crate::plan::Plan;
use crate::pointers::Pointers;
use crate::write::Writer;

const USAGE: &str = "\
usage: tideline-split LINKED MODULE [MANIFEST]

  LINKED     what the linker wrote, with --emit-relocs
  MODULE     what wasm-bindgen made of that, with --no-demangle; it is replaced, and its parts go beside it
  MANIFEST   the functions at which each part begins

With KEEP_NAMES set, the functions keep their names, for a profile of time or size.";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let read = |path: &String| fs::read(path).with_context(|| format!("cannot read {path}"));
    let (linked, path, manifest) = match &arguments[..] {
        [linked, module] => (read(linked)?, module, String::new()),
        [linked, module, manifest] => (read(linked)?, module, String::from_utf8(read(manifest)?)?),
        _ => bail!(USAGE),
    };
    let bound = read(path)?;
    let (mut module, pointers, parts) =
        (Module::read(&bound)?, Pointers::read(&linked)?, Manifest::read(&manifest)?);
    module.functions.iter_mut().for_each(|function| pointers.forget_locations(function));
    let plan = Plan::new(&module, &pointers, &parts)?;

    let writer = Writer::new(&module, &plan, std::env::var_os("KEEP_NAMES").is_some());
    let mut files = Vec::new();
    for (part, name) in plan.parts.iter().zip(parts.names()) {
        // A part fits only the module that it was cut from, so no cache may answer with one of another release.
        let (bytes, mut release) = (writer.part(part)?, DefaultHasher::new());
        (&bound, &bytes).hash(&mut release);
        let file = format!("part-{name}-{:08x}.wasm", release.finish() as u32);
        fs::write(Path::new(path).with_file_name(&file), bytes)?;
        files.push(file);
    }
    Ok(fs::write(path, writer.main(&files)?)?)
}
